#!/usr/bin/env python3
"""Times whole runs of the figure-eight orbit, with their diagnostics and output.

Usage: three_body.py [path/to/sparsec]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

CONFIG = Path(__file__).resolve().parents[2] / "configs" / "figure-eight.toml"


def steps_per_second(program: str, steps: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        settings = ["time.dt=0.001", f"time.end={steps / 1000}", f"output.interval={steps}"]
        flags = [f"--set={setting}" for setting in settings]
        subprocess.check_output([program, "run", str(CONFIG), "-o", folder, *flags])
        summary = json.loads(Path(folder, "summary.json").read_text())
    return float(summary["steps"] / summary["seconds"]["total"])


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else "build/sparsec"
    for steps in (10_000, 1_000_000):
        rates = sorted(steps_per_second(program, steps) for _ in range(5))
        print(f"{steps:,} steps: {rates[2]:,.0f} steps/s")


if __name__ == "__main__":
    main()
