"""python -m benchmarks [peers] [gallery] [experts] [cards] [compiling] [targets]"""

import os
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import cards, compiling, experts, gallery, peers, targets
from simlab.compiler.emitting.machine_code import processor

PARTS = {
    "peers": peers.report,
    "gallery": gallery.report,
    "experts": experts.report,
    "cards": cards.report,
    "compiling": compiling.report,
    "targets": targets.report,
}

wanted, failures = sys.argv[1:] or list(PARTS), 0
if not set(wanted) <= set(PARTS):
    sys.exit(f"usage: {__doc__}")
print(f"{processor()[0]}, {os.cpu_count()} cores, Python {sys.version.split()[0]}\n")
for part in wanted:
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        failures += PARTS[part](Path(folder))
    print(f"({part} took {time.perf_counter() - start:.0f} s)\n", flush=True)
sys.exit(f"Rows that failed: {failures}" if failures else 0)
