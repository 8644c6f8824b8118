"""Multigrid beside hypre's BoomerAMG and PETSc's GAMG, on one core.

Each code solves in a process of its own, by CG from x = 0 with b = 1, to a residual of 1e-8. A peer
is first run with each of its settings below. The fastest is then timed in turns with sparsec.
"""

import json
import math
import statistics
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from . import petsc
from .amg_problems import PROBLEMS
from .cells import Rows, figure, whole
from .commands import NOT_CONVERGED, call
from .lab import Lab
from .results import Results
from .section import Records, Section

POISSON, *HARD = PROBLEMS
PUBLISHED = [
    "1138_bus.mtx",
    "ani4.mtx",
    "bcsstk02.rsa",
    "bcsstk14.mtx",
    "bcsstk16.mtx",
    "nos7.mtx",
    "spd-real-int64-float64",
]
ROUNDS = 3
PATIENCE = "60s"
TIMED_OUT = 124
BOOMER = " -pc_hypre_boomeramg_".join(
    [
        "-pc_type hypre",
        "coarsen_type HMIS",
        "interp_type ext+i",
        "P_max 4",
        "relax_type_down SOR/Jacobi",
        "relax_type_up backward-SOR/Jacobi",
        "no_CF",
    ]
)
SETTINGS = {
    "BoomerAMG": [
        f"{BOOMER} -pc_hypre_boomeramg_agg_nl {levels} -pc_hypre_boomeramg_strong_threshold {cut}"
        for levels, cut in [(1, 0.25), (1, 0.5), (0, 0.25)]
    ],
    "GAMG": ["-pc_type gamg", "-pc_type gamg -pc_gamg_threshold 0.01 -pc_gamg_threshold_scale 0.5"],
}


def solve(folder: Path, *command: object) -> Any:
    """The report that the command prints, and its peak memory."""
    timer = ["time", "--format=%M", f"--output={folder / 'peak'}"]
    limit = ["timeout", "--foreground", PATIENCE]
    printed = call(*timer, *limit, *command, threads=1, codes=(0, NOT_CONVERGED, TIMED_OUT))
    never = {"setup": math.inf, "solve": math.inf}
    unsolved = {"iterations": math.inf, "residual": math.inf, "seconds": never}
    megabytes = int((folder / "peak").read_text().split()[-1]) * 1024 / 1e6
    return {**(json.loads(printed) if printed else unsolved), "megabytes": megabytes}


def rank(report: Any) -> tuple[bool, float]:
    """Lower is better. A code that stops by its own estimate is allowed some rounding."""
    return report["residual"] > 1e-7, report["seconds"]["setup"] + report["seconds"]["solve"]


def write_problem(lab: Lab, name: str, folder: Path) -> None:
    if name in PROBLEMS:
        build, side = PROBLEMS[name]
        problem = build(lab.size(side, 8))
        matrix = problem.matrix.tocsr()
        matrix.sort_indices()
        with h5py.File(folder / "a.h5", "w") as file:
            for part in ("data", "indices", "indptr", "shape"):
                file[part] = getattr(matrix, part)
        if problem.coordinates is not None:
            np.savetxt(folder / "xyz.txt", problem.coordinates)
    else:
        call(lab.program, "convert", lab.data / "matrices" / name, folder / "a.h5")
    call(lab.program, "convert", folder / "a.h5", folder / "a.petsc")


def best_runs(lab: Lab, folder: Path) -> dict[str, Any]:
    def ours() -> Any:
        flags = ["--method=cg", "--preconditioner=amg", "--set=solver.norm=plain", "--rhs=ones"]
        if (folder / "xyz.txt").exists():
            flags.append(f"--set=matrix.coordinates={folder / 'xyz.txt'}")
        command = [lab.program, "solve", folder / "a.h5", "--json", "--set=run.device=cpu"]
        return solve(folder, *command, *flags)

    def theirs(options: str) -> Any:
        command = petsc.command("multigrid", folder, options)
        return {**solve(folder, *command), "options": options}

    best = {"sparsec": ours()}
    best |= {peer: min(map(theirs, settings), key=rank) for peer, settings in SETTINGS.items()}
    rival = min(SETTINGS, key=lambda peer: rank(best[peer]))
    for _ in range(lab.size(ROUNDS, 2) - 1):
        best["sparsec"] = min(best["sparsec"], ours(), key=rank)
        best[rival] = min(best[rival], theirs(best[rival]["options"]), key=rank)
    return best


def compare(lab: Lab, names: Iterable[str]) -> Records:
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            write_problem(lab, name, Path(folder))
            yield f"amg/{name}", best_runs(lab, Path(folder))


def table(r: Results, names: Iterable[str], with_mean: bool = False) -> Rows:
    header = ["Problem", "sparsec: iterations", "set-up + solve, ms", "MB"]
    header += [cell for peer in SETTINGS for cell in (f"{peer}: iterations", "ms", "MB")]
    rows, ratios = [[*header, "Ratio"]], []
    for name in names:
        row, ranks = [name], []
        for code in ("sparsec", *SETTINGS):
            steps, first, second, megabytes, residual = (
                r.small(f"amg/{name}", f"{code}.{field}")
                for field in (
                    "iterations",
                    "seconds.setup",
                    "seconds.solve",
                    "megabytes",
                    "residual",
                )
            )
            times = f"{figure(1e3 * first, 2)} + {figure(1e3 * second, 2)}"
            row += [whole(steps), times, whole(megabytes)]
            ranks.append(rank({"residual": residual, "seconds": {"setup": first, "solve": second}}))
        ratios.append(min(ranks[1:])[1] / ranks[0][1])
        rows.append([*row, figure(ratios[-1])])
    if with_mean:
        blanks = [""] * (len(header) - 1)
        rows.append(["geometric mean", *blanks, figure(statistics.geometric_mean(ratios))])
    return rows


NEEDS = ("PETSc", "GNU time")
SECTIONS = [
    Section("hypre", "small", 55, lambda lab: compare(lab, [POISSON]), needs=NEEDS),
    Section(
        "hypre-published",
        "small",
        45,
        lambda lab: compare(lab, PUBLISHED),
        needs=(*NEEDS, "SPARSEC_TEST_DATA"),
    ),
    Section("hypre-hard", "small", 480, lambda lab: compare(lab, HARD), "long", NEEDS),
]
TABLES = {
    "multigrid-peers": lambda r: table(r, [POISSON, *PUBLISHED]),
    "multigrid-peers-hard": lambda r: table(r, HARD, with_mean=True),
}
