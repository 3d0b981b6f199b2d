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
    owned = [[s.data, *([] if s.spread is None else [s.spread])] for s in segments]
    arrays = b"".join([array.tobytes() for own in owned for array in own])
    index = [
        (*segment[:3], *(fact for array in own for fact in (_spelt(array.dtype), array.shape)))
        for segment, own in zip(segments, owned, strict=True)
    ]
    heading = json.dumps({"size": len(arrays), "segments": index, "opened": opened}).encode()
    content = heading + b"\n" + pa.compress(arrays, "zstd", asbytes=True)
    return hashlib.sha256(_SALT + content).digest() + content


def decode(stored: bytes) -> tuple[list[Segment], list[Opened]] | None:
    """The segments and the files that their games opened, or None if the file is damaged."""
    digest, content = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
    if hashlib.sha256(_SALT + content).digest() != digest:
        return None
    line, compressed = content.split(b"\n", 1)
    heading = json.loads(line)
    arrays = pa.decompress(compressed, heading["size"], "zstd", asbytes=True)
    segments, offset = [], 0
    for key, first, end, *forms in heading["segments"]:
        own = []
        for spelt, shape in zip(forms[::2], forms[1::2], strict=True):
            dtype = np.dtype(spelt if isinstance(spelt, str) else list(spelt.items()))
            own.append(np.frombuffer(arrays, dtype, math.prod(shape), offset).reshape(shape))
            offset += own[-1].nbytes
        segments.append(Segment(key, first, end, *own))
    return segments, [Opened(*each) for each in heading.get("opened", ())]


@cache
def _spelt(dtype: np.dtype) -> str | dict[str, str]:
    return {name: dtype[name].str for name in dtype.names} if dtype.names else dtype.str
