#!/usr/bin/env python3
"""Times the checkpoints of 2^24 particles against dd with fsync, and what they cost the run.

Usage: checkpoint_speed.py SPARSEC FOLDER STEPS [table.key=value]...

FOLDER is on the disk to measure. STEPS lie between two checkpoints, and must outlast one.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

OVERLAPPED = 4
CONFIG = """
[particles]
model = "plummer"
count = 16777216
[gravity]
softening = 0.01
[time]
dt = 1e-4
end = 1
[output]
diagnostics_steps = 1000000
"""


def seconds_of_dd(path: Path, size: int) -> float:
    start = time.perf_counter()
    dd = ["dd", "if=/dev/zero", f"of={path}", "bs=8M", f"count={size}", "iflag=count_bytes"]
    subprocess.run([*dd, "conv=fsync", "status=none"], check=True)
    seconds = time.perf_counter() - start
    path.unlink()
    subprocess.run(["sync"], check=True)
    return seconds


def summary_of_run(program: str, disk: str, settings: list[str]) -> Any:
    with tempfile.TemporaryDirectory(dir=disk) as folder:
        Path(folder, "run.toml").write_text(CONFIG)
        command = [program, "run", f"{folder}/run.toml", "-o", f"{folder}/out"]
        overrides = [f"--set={setting}" for setting in settings]
        subprocess.run(command + overrides, stdout=subprocess.DEVNULL, check=False)
        summary = json.loads(Path(folder, "out/summary.json").read_text())
    subprocess.run(["sync"], check=True)
    return summary


def main() -> None:
    program, disk, steps, *settings = sys.argv[1:]
    settings.append(f"run.stop_after={(OVERLAPPED + 1) * int(steps)}")
    plain = summary_of_run(program, disk, settings)
    size, seconds = plain["checkpoints"]["bytes"], plain["checkpoints"]["seconds"]
    dd = sorted(seconds_of_dd(Path(disk, "dd.bytes"), size) for _ in range(3))
    busy = summary_of_run(program, disk, [*settings, f"checkpoint.steps={steps}"])

    # The last one of a run is not overlapped.
    held = (busy["checkpoints"]["seconds_held"] - busy["checkpoints"]["seconds"]) / OVERLAPPED
    slowed = (busy["seconds"]["force"] - plain["seconds"]["force"]) / OVERLAPPED
    print(f"{size / 1e9:.2f} GB on {plain['device']}; dd takes {dd[0]:.2f} to {dd[2]:.2f} s")
    for each in (seconds, busy["checkpoints"]["seconds"]):
        print(f"a checkpoint takes {each:.2f} s: {dd[1] / each:.0%} of dd's median speed")
    print(f"an overlapped one stops the run for {held:.3f} s and slows its steps by {slowed:.3f} s")
    print(f"together {(held + slowed) / seconds:.0%} of a checkpoint's time")


if __name__ == "__main__":
    main()
