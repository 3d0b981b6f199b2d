"""python -m benchmarks [peers] [targets]"""

import os
import sys
import tempfile
from pathlib import Path

from llvmlite.binding import get_host_cpu_name

from benchmarks import peers, targets

with tempfile.TemporaryDirectory() as folder:
    scratch, wanted = Path(folder), sys.argv[1:] or ["peers", "targets"]
    print(f"{get_host_cpu_name()}, {os.cpu_count()} cores, Python {sys.version.split()[0]}\n")
    if "peers" in wanted:
        peers.report(scratch)
    if "targets" in wanted:
        targets.report(scratch)
