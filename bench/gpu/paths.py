"""Where things lie. A bundle has the layout of a checkout, so the same commands work in both."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NATIVE = ROOT / "bench/gpu/native"
DEFAULT_BUILD = Path("build/gpu")  # from the root

# In a build folder
PROGRAMS = "programs"
MANIFEST = "build.json"  # among the programs

# In a folder of results
LOG = "log.txt"
NCU = "ncu.txt"
OUTCOMES = "outcomes.jsonl"
REPORT = "report.md"
SWEEP = "sweep.jsonl"
TIMES = "times.jsonl"
