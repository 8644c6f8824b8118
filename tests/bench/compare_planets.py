#!/usr/bin/env python3
"""Runs configs/outer-planets.toml, and the same bodies by REBOUND's IAS15 (pip install rebound).

Usage: compare_planets.py SPARSEC [table.key=value]...
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import h5py
import numpy as np
import rebound

CONFIGS = Path(__file__).resolve().parents[2] / "configs"
DAYS_PER_YEAR = 365.25


def beside_ias15(folder: Path) -> list[tuple[list[float], float]]:
    """Each body's position by IAS15 at the end of the run in `folder`, and that run's distance."""
    resolved = tomllib.loads(Path(folder, "resolved.toml").read_text())
    with h5py.File(max(folder.glob("snapshot_*.hdf5")), "r") as snapshot:
        years = snapshot["Header"].attrs["Time"]
        positions = snapshot["PartType1/Coordinates"][...]

    simulation = rebound.Simulation()
    simulation.integrator = "ias15"
    simulation.G = resolved["gravity"]["G"]
    lines = (CONFIGS / "outer-planets.txt").read_text().splitlines()
    for _, m, x, y, z, *velocity in np.loadtxt([line for line in lines if line[0].isdigit()]):
        vx, vy, vz = DAYS_PER_YEAR * np.array(velocity)
        simulation.add(m=m, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    simulation.integrate(years)
    return [
        (body.xyz, float(np.linalg.norm(position - body.xyz)))
        for body, position in zip(simulation.particles, positions, strict=True)
    ]


def main() -> None:
    program, *settings = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--set={setting}" for setting in settings]
        config = CONFIGS / "outer-planets.toml"
        subprocess.run([program, "run", config, "-o", folder, *flags], check=True)
        print(f"REBOUND {rebound.__version__}'s last positions, and sparsec's distance, in au")
        for (x, y, z), miss in beside_ias15(Path(folder)):
            print(f"{x:16.10f} {y:16.10f} {z:16.10f}  {miss:.1e}")


if __name__ == "__main__":
    main()
