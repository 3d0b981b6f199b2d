"""A journal file: a checksum, a line of JSON, then the segments' arrays, compressed."""

import hashlib
import json
import math
from functools import cache

import numpy as np
import pyarrow as pa

from simlab.engine.opened_files import Opened
from simlab.run.chunks import Segment

_SALT = b"simlab segments 1"  # another layout must fail the checksum
_DIGEST_SIZE = hashlib.sha256().digest_size


def encode(segments: list[Segment], opened: list[Opened]) -> bytes:
    """`opened` are the files that the games may have read."""
    arrays = b"".join([segment.data.tobytes() for segment in segments])
    index = [
        (key, first, end, _spelt(data.dtype), data.shape) for key, first, end, data in segments
    ]
    heading = json.dumps({"size": len(arrays), "segments": index, "opened": opened}).encode()
    content = heading + b"\n" + pa.compress(arrays, "zstd", asbytes=True)
    return hashlib.sha256(_SALT + content).digest() + content


def decode(stored: bytes) -> tuple[list[Segment], list[Opened]] | None:
    """None if the file is damaged."""
    digest, content = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
    if hashlib.sha256(_SALT + content).digest() != digest:
        return None
    line, compressed = content.split(b"\n", 1)
    heading = json.loads(line)
    arrays = pa.decompress(compressed, heading["size"], "zstd", asbytes=True)
    segments, offset = [], 0
    for key, first, end, spelt, shape in heading["segments"]:
        dtype = np.dtype(spelt if isinstance(spelt, str) else list(spelt.items()))
        data = np.frombuffer(arrays, dtype, math.prod(shape), offset).reshape(shape)
        segments.append(Segment(key, first, end, data))
        offset += data.nbytes
    return segments, [Opened(*each) for each in heading.get("opened", ())]


@cache
def _spelt(dtype: np.dtype) -> str | dict[str, str]:
    return {name: dtype[name].str for name in dtype.names} if dtype.names else dtype.str
