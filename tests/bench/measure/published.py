"""Published systems, solved with no options by sparsec and by PETSc."""

import json
import tempfile
from pathlib import Path

import h5py

from . import petsc
from .cells import Rows, error, figure, whole
from .commands import NOT_CONVERGED, call
from .lab import Lab
from .results import Results
from .section import Records, Section

KKT = "matrix_ACTIVSg200_AC_renumbered_add9_01.mtx"
FILES = [
    "1138_bus.mtx",
    "ani4.mtx",
    "bcsstk02.rsa",
    "bcsstk14.mtx",
    "bcsstk16.mtx",
    "bfw62a.petsc",
    "big.rua",
    "jpwh_991.mtx",
    "mahindas.rua",
    "matr33.txt",
    KKT,
    "mhd1280b.tar.gz",
    "nos7.mtx",
    "qc324.cua",
    "rdb200.petsc",
    "sherman5.mtx",
    "spd-real-int64-float64",
    "tiny_system_with_x0",
    "west0479.mtx",
    "west0479.rb",
    "young1c.mtx",
]


def by_petsc(path: Path) -> object:
    with h5py.File(path) as file:
        scalars = "complex" if file["data"].dtype.kind == "c" else "real"
    if not petsc.build_of(scalars):
        return {"failure": f"not run: {scalars}"}
    return petsc.report("default", path, scalars=scalars)


def solve_all(lab: Lab) -> Records:
    for name in FILES:
        path = lab.data / "matrices" / name
        command = [lab.program, "solve", path, "--json", "--set=run.device=cpu"]
        yield f"solve/{name}", json.loads(call(*command, threads=1, codes=(0, NOT_CONVERGED)))
        with tempfile.TemporaryDirectory() as folder:
            call(lab.program, "convert", path, f"{folder}/a.h5")
            yield f"petsc/{name}", by_petsc(Path(folder, "a.h5"))


def row(r: Results, name: str) -> list[str]:
    own, peer = f"solve/{name}", f"petsc/{name}"
    choice = f"{r.small.text(own, 'method')}, {r.small.text(own, 'preconditioner')}"
    cells = [
        "ACTIVSg200, a KKT system" if name == KKT else name,
        whole(r.small(own, "rows")),
        choice.replace("direct, none", "direct"),
        whole(r.small(own, "iterations")),
        figure(1e3 * (r.small(own, "seconds.setup") + r.small(own, "seconds.solve")), 2),
        error(r.small(own, "residual"), 1),
    ]
    if failure := r.small.text(peer, "failure"):
        return [*cells, failure, "", ""]
    steps, seconds, residual = (r.small(peer, f) for f in ("iterations", "seconds", "residual"))
    return [*cells, whole(steps), figure(1e3 * seconds, 2), error(residual, 1)]


def table(r: Results) -> Rows:
    ours = ["System", "Rows", "sparsec's choice", "Iterations", "ms", "Residual"]
    return [[*ours, "PETSc's iterations", "ms", "Residual"], *(row(r, name) for name in FILES)]


SECTIONS = [Section("published", "small", 30, solve_all, needs=("PETSc", "SPARSEC_TEST_DATA"))]
TABLES = {"published": table}
