"""Multigrid on the GPU, and its iterations on several ranks."""

from .cells import Rows, figure, whole
from .lab import CONFIGS, Lab
from .results import Results
from .section import Records, Section

SIDES = (32, 64, 128, 256)
RANKS = (2, 4, 8)


def name(side: int, model: str = "poisson", worker: str = "cuda") -> str:
    return f"multigrid/{worker}_{model}/side:{side}"


CASES = {f"Poisson {side}³": name(side) for side in (*SIDES, 512)} | {
    "27-point 160³": name(160, "poisson27"),
    "anisotropy of 1000, 256³": name(256, "anisotropic"),
}


def on_the_gpu(lab: Lab) -> Records:
    return lab.benchmarks((each for each in CASES.values() if each != name(512)), repeats=3)


def largest(lab: Lab) -> Records:
    """After a small solve, which loads the kernels."""
    return ((key, runs) for key, runs in lab.benchmarks([name(32), name(512)]) if key != name(32))


def on_ranks(lab: Lab) -> Records:
    for ranks in RANKS:
        for side in SIDES:
            grid = [lab.size(side, side // 8)] * 3
            settings = {"run.device": "cpu", "matrix.grid": grid, "solver.preconditioner": "amg"}
            yield f"amg/{ranks}/{side}", lab.summary(CONFIGS / "poisson.toml", settings, ranks)


def times(r: Results) -> Rows:
    titles = ["Iterations", "Set-up, ms", "Solve, ms", "Both", "GiB", "Host work before, ms"]
    return [[r.card, *titles]] + [
        [
            title,
            whole(r.gpu(each, "steps")),
            *(figure(1e3 * r.gpu(each, phase), 2) for phase in ("setup", "solve")),
            figure(r.gpu(each, "real_time"), 2),
            figure(r.gpu(each, "GiB"), 2),
            whole(1e3 * r.gpu(each, "host")),
        ]
        for title, each in CASES.items()
    ]


def iterations(r: Results) -> Rows:
    return [["Iterations for Poisson, on the CPU", *(f"{side}³" for side in SIDES)]] + [
        [f"{ranks} ranks", *(whole(r.gpu(f"amg/{ranks}/{side}", "iterations")) for side in SIDES)]
        for ranks in RANKS
    ]


SECTIONS = [
    Section("multigrid", "gpu", 25, on_the_gpu),
    Section("multigrid-largest", "gpu", 22, largest),
    Section("multigrid-ranks", "gpu", 80, on_ranks, "untimed"),
]
TABLES = {"multigrid": times, "multigrid-ranks": iterations}
