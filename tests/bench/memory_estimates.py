#!/usr/bin/env python3
"""Compares the memory that `sparsec check` estimates with the peak that a run then takes.

Usage: memory_estimates.py SPARSEC cpu|cuda RANKS SCALE [CASE]...

At scale 1 the runs take a few hundred megabytes.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

UNITS = {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}
NOT_CONVERGED = 3  # the exit code of most of these solves, which are cut short
Settings = dict[str, object]


def cases(scale: float) -> dict[str, Settings]:
    def stars(count: int, **more: object) -> Settings:
        common: Settings = {"particles.model": "plummer", "particles.count": int(count * scale)}
        # The snapshot between two steps needs a copy of the particles.
        times: Settings = {"time.dt": 1e-3, "time.end": 3e-3, "output.interval": 1.5e-3}
        return {**common, **times, "gravity.softening": 0.01, **dotted(more)}

    def grid(model: str, side: int, **more: object) -> Settings:
        sides = [round(side * scale ** (1 / 3))] * 3
        return {"matrix.model": model, "matrix.grid": sides, **dotted(more)}

    def dotted(settings: Settings) -> Settings:
        return {key.replace("_", ".", 1): value for key, value in settings.items()}

    jacobi: Settings = {"solver_preconditioner": "jacobi"}
    few = int(6e4 * scale ** (-2 / 3))
    return {
        "tree": stars(700_000),
        "tree-on-grid": stars(700_000, output_interval=1),
        "tree-double": stars(400_000, gravity_precision="double", gravity_accuracy=1e-4),
        "adaptive": stars(700_000, time_adaptive="true"),
        "direct": stars(few, gravity_method="direct"),
        "hermite": stars(few // 2, time_integrator="hermite"),
        "cg": grid("poisson", 100, **jacobi),
        "cg-single": grid("poisson", 100, matrix_precision="single", **jacobi),
        "cg-27": grid("poisson27", 80, **jacobi),
        "auto": grid("poisson", 100),
        "amg-27": grid("poisson27", 70, solver_preconditioner="amg"),
        "amg-elasticity": grid("elasticity", 36, solver_preconditioner="amg"),
        "ilu0": grid("convection", 90, solver_method="bicgstab", solver_preconditioner="ilu0"),
        "gmres": grid("convection", 80, solver_method="gmres", **jacobi),
        "complex": grid("helmholtz", 70),
        "heat": grid("poisson", 80, time_dt=10, time_end=25),
    }


def estimates(report: str, device: str) -> dict[str, float]:
    def find(pattern: str) -> float:
        match = re.search(pattern.replace("SIZE", r"([\d.]+) (\w+)"), report)
        assert match, report
        return float(match[1]) * UNITS[match[2]]

    if device == "cpu":
        return {"host": find("memory: about SIZE")}
    return {"host": find("SIZE on the host"), "device": find("SIZE on the GPU")}


def compare(
    program: str, device: str, ranks: int, scale: float, name: str
) -> dict[str, dict[str, float]]:
    """For the host, and the device if any: the peak in bytes, and the estimate over it."""
    launcher = ["mpirun", "--quiet", "-n", str(ranks), "--bind-to", "none"] if ranks > 1 else []
    settings = cases(scale)[name]
    if "matrix.model" in settings and "time.dt" not in settings:
        settings |= {"solver.max_iterations": 58, "checkpoint.steps": 29}
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "run.toml")
        config.write_text(f'[run]\ndevice = "{device}"\n[checkpoint]\nsteps = 1\n')
        words = [str(config), *(f"--set={key}={value}" for key, value in settings.items())]
        check = [program, "check", *words, "--ranks", str(ranks)]
        report = subprocess.run(check, capture_output=True, text=True, check=True).stdout
        run = [*launcher, program, "run", *words, "-o", f"{folder}/out"]
        done = subprocess.run(run, capture_output=True, text=True, check=False)
        if done.returncode not in (0, NOT_CONVERGED):
            raise RuntimeError(f"{name}: {done.stderr}")
        peaks = json.loads(Path(folder, "out/summary.json").read_text())["memory"]
    return {
        memory: {"peak": peaks[f"{memory}_bytes"], "ratio": estimate / peaks[f"{memory}_bytes"]}
        for memory, estimate in estimates(report, device).items()
    }


def main() -> None:
    program, device, ranks, scale, *names = sys.argv[1:]
    for name in names or cases(float(scale)):
        line = f"{name:15}"
        for memory, each in compare(program, device, int(ranks), float(scale), name).items():
            line += f"  {memory} {each['peak'] / 1e6:7.0f} MB, estimated {each['ratio']:.2f} times"
        print(line, flush=True)


if __name__ == "__main__":
    main()
