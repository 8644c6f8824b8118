"""The time of a Krylov iteration, beside cuSPARSE's and PETSc's."""

from . import petsc
from .cells import Rows, figure, span, whole
from .lab import CPU_PRODUCT, Lab
from .results import Results
from .section import Records, Section

METHODS = {
    "cg": "CG, Jacobi",
    "minres": "MINRES, Jacobi",
    "bicgstab": "BiCGStab, Jacobi",
    "gmres": "GMRES(30), Jacobi",
    "cg_ilu0": "CG, IC(0)",
    "cg_sweeps": "CG, IC(0) by two sweeps",
}
SIDES = (64, 256)
ROUNDS = 3


def name(method: str, side: int = 100, worker: str = "cpu") -> str:
    return f"iteration/{worker}_{method}/side:{side}"


def peer_name(side: int) -> str:
    return f"jacobi_cg_cusparse/side:{side}"


def on_the_gpu(lab: Lab) -> Records:
    ours = [name(method, side, "cuda") for method in METHODS for side in SIDES]
    return lab.benchmarks([*ours, *map(peer_name, SIDES)])


def on_one_core(lab: Lab) -> Records:
    return lab.benchmarks(map(name, METHODS), threads=1)


def beside_petsc(lab: Lab) -> Records:
    for turn in range(ROUNDS):
        yield from lab.benchmarks([CPU_PRODUCT, name("cg")], threads=1, prefix=f"turn {turn}/")
        yield f"turn {turn}/petsc", petsc.report("speed", lab.size(100, 20))


def by_method(r: Results) -> Rows:
    on_card = [f"{r.card}, {side}³, µs" for side in SIDES]
    rows = [["Per iteration", *on_card, "One core of the small node, 100³, ms"]] + [
        [
            title,
            *(whole(1e6 * r.gpu(name(method, side, "cuda"), "iteration")) for side in SIDES),
            figure(1e3 * r.small(name(method), "iteration"), 2),
        ]
        for method, title in METHODS.items()
    ]
    peer = [whole(1e6 * r.gpu(peer_name(side), "iteration")) for side in SIDES]
    rows.insert(2, ["the same from cuSPARSE and cuBLAS, with scalars on the host", *peer, ""])
    return rows


def with_petsc(r: Results) -> Rows:
    peer = f"PETSc {r.small.text('turn 0/petsc', 'version')}, ms"
    rows = [["One core of the small node, Poisson 100³", "sparsec, ms", peer, "Ratio in each turn"]]
    cases = [("product", CPU_PRODUCT, "product"), ("Jacobi-CG iteration", name("cg"), "iteration")]
    for title, ours, field in cases:
        own, theirs = (
            [1e3 * r.small(f"turn {turn}/{key}", field) for turn in range(ROUNDS)]
            for key in (ours, "petsc")
        )
        medians = [figure(sorted(times)[ROUNDS // 2]) for times in (own, theirs)]
        rows.append([title, *medians, span((b / a for a, b in zip(own, theirs, strict=True)), 2)])
    return rows


SECTIONS = [
    Section("iterations", "gpu", 30, on_the_gpu),
    Section("petsc", "small", 30, beside_petsc, needs=("PETSc",)),
    Section("iterations", "small", 40, on_one_core),
]
TABLES = {"iterations": by_method, "iterations-petsc": with_petsc}
