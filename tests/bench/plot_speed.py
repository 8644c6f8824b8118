#!/usr/bin/env python3
"""Times sparsec-plot on a large run, and measures its peak memory.

The folder is that of a small run, whose snapshots are replaced with large Plummer spheres.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
CHUNK = 1 << 18  # small, since the peak memory of a child process starts from its parent's


def enlarge(snapshot: Path, count: int, chance: np.random.Generator) -> None:
    with h5py.File(snapshot, "r+") as file:
        group = file["PartType1"]
        for name, data in list(group.items()):
            del group[name]
            group.create_dataset(name, (count, *data.shape[1:]), data.dtype)
        for start in range(0, count, CHUNK):
            rows = slice(start, min(start + CHUNK, count))
            size = rows.stop - start
            directions = chance.normal(size=(size, 3))
            radii = (chance.uniform(1e-9, 0.999, size) ** (-2 / 3) - 1) ** -0.5
            scales = radii / np.linalg.norm(directions, axis=1)
            group["Coordinates"][rows] = scales[:, None] * directions
            group["Velocities"][rows] = chance.normal(0, 0.3, (size, 3))
            group["Masses"][rows] = np.full(size, 1 / count)
            group["ParticleIDs"][rows] = np.arange(start, rows.stop) + 1


def make_run(program: Path, folder: Path, count: int, snapshots: int) -> None:
    settings = ["particles.count=256", "output.interval=1", f"time.end={snapshots - 1}"]
    command = [str(program), "run", str(ROOT / "configs/plummer.toml"), "-o", str(folder)]
    subprocess.run([*command, *(f"--set={s}" for s in settings)], check=True, capture_output=True)
    chance = np.random.default_rng(1)
    for snapshot in sorted(folder.glob("snapshot_*.hdf5")):
        enlarge(snapshot, count, chance)
    summary = json.loads((folder / "summary.json").read_text())
    summary["particles"] = count
    summary["parts"][0].update(particles=count, last_id=count)
    (folder / "summary.json").write_text(json.dumps(summary))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/sparsec")
    parser.add_argument("--particles", type=int, default=10_000_000)
    parser.add_argument("--snapshots", type=int, default=4, help="each takes 64 bytes a particle")
    parser.add_argument("--output", type=Path, help="keep the pictures in this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        make_run(options.program, Path(scratch), options.particles, options.snapshots)
        command = [sys.executable, str(ROOT / "scripts/plot.py"), scratch]
        command += ["-o", str(options.output)] if options.output else []
        start = time.monotonic()
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
        seconds = time.monotonic() - start
    if status != 0:
        sys.exit("sparsec-plot failed")
    print(
        f"{options.snapshots} snapshots of {options.particles:,} particles: {seconds:.1f} s, "
        f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, peak {usage.ru_maxrss / 1024:.0f} MiB"
    )


if __name__ == "__main__":
    main()
