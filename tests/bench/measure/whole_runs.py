"""Whole runs, with their start and their output."""

from .cells import Rows, figure, whole
from .lab import CONFIGS, Lab
from .results import Results
from .section import Records, Section

SOLVES = {
    "Poisson 256³, with Jacobi": ("poisson", 256),
    "elasticity 64³, with multigrid": ("elasticity", 64),
}
THREE_BODY_STEPS = (10_000, 1_000_000)


def large_solves(lab: Lab) -> Records:
    for config, side in SOLVES.values():
        settings = {"matrix.grid": [lab.size(side, 10)] * 3}
        yield f"whole/{config}", lab.summary(CONFIGS / f"{config}.toml", settings)


def small_runs(lab: Lab) -> Records:
    for steps in THREE_BODY_STEPS:
        end = lab.size(steps / 1000, 1)
        settings = {"time.dt": 0.001, "time.end": end, "output.interval": end}
        runs = [lab.summary(CONFIGS / "figure-eight.toml", settings) for _ in range(5)]
        yield f"three bodies/{steps}", runs
    yield "plummer", lab.summary(CONFIGS / "plummer.toml", lab.size({}, {"particles.count": 200}))
    grid = lab.size({}, {"matrix.grid": [10, 10, 10]})
    yield "poisson", lab.summary(CONFIGS / "poisson.toml", grid, ranks=4)


def solves(r: Results) -> Rows:
    phases = {
        "Building the matrix": "read",
        "Set-up": "setup",
        "of which the preconditioner": "preconditioner",
        "Solve": "solve",
        "Checkpoint and solution": "output",
        "In all": "total",
    }
    return [[f"`sparsec run`, {r.card}, s", "Iterations", *phases]] + [
        [title, whole(r.gpu(f"whole/{config}", "iterations"))]
        + [figure(r.gpu(f"whole/{config}", f"seconds.{phase}"), 2) for phase in phases.values()]
        for title, (config, _) in SOLVES.items()
    ]


def overheads(r: Results) -> Rows:
    def rate(steps: int) -> str:
        key = f"three bodies/{steps}"
        return f"{whole(round(r.small(key, 'steps') / r.small(key, 'seconds.total'), -3))} steps/s"

    few, many = THREE_BODY_STEPS
    return [
        ["Small node", ""],
        [f"a whole three-body run of {few:,} steps, each with a row of diagnostics", rate(few)],
        [f"the same with {many:,} steps", rate(many)],
        ["`configs/plummer.toml`", f"{figure(r.small('plummer', 'wall'), 2)} s"],
        ["`configs/poisson.toml`, on 4 ranks", f"{figure(r.small('poisson', 'wall'), 2)} s"],
    ]


SECTIONS = [
    Section("whole-runs", "gpu", 10, large_solves),
    Section("whole-runs", "small", 18, small_runs),
]
TABLES = {"whole-solves": solves, "overheads": overheads}
