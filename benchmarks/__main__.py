import shutil
import sys
from importlib import import_module

from benchmarks.timing import HEADER

GROUPS = ("enumeration", "sampling", "evidence")

if shutil.which("Rscript") is None:
    sys.exit("The peers need R. docs/benchmarks.md says what to install.")
if unknown := set(sys.argv[1:]) - set(GROUPS):
    sys.exit(f"No such group: {', '.join(unknown)}. Choose from: {', '.join(GROUPS)}.")
print(HEADER)
for group in sys.argv[1:] or GROUPS:
    for row in import_module(f"benchmarks.{group}").rows():
        print(row, flush=True)
