"""python -m benchmarks [peers] [targets] [steps]"""

import os
import sys
import tempfile
from pathlib import Path

from simlab.engine.native import processor

from benchmarks import peers, steps, targets

with tempfile.TemporaryDirectory() as folder:
    scratch, wanted = Path(folder), sys.argv[1:] or ["peers", "targets", "steps"]
    # The instrumented kernels hold addresses of this process, so they must not be kept.
    os.environ["SIMLAB_CACHE"] = str(scratch / "cache")
    print(f"{processor()[0]}, {os.cpu_count()} cores, Python {sys.version.split()[0]}\n")
    if "peers" in wanted:
        peers.report(scratch)
    if "targets" in wanted:
        targets.report(scratch)
    if "steps" in wanted:
        steps.report()
