"""Speed by the number of the GPU node's cores."""

from . import direct, iterations, multigrid
from .cells import Rows, figure
from .lab import Lab
from .results import Results
from .section import Records, Section

CORES = (1, 4, 8, 16)
# The benchmark, its counter, and the factor that gives the title's unit.
WORK = {
    "direct, double, N = 16,384, G pairs/s": (direct.name("cpu", 16384, 64), "pairs", 1e-9),
    "Jacobi-CG iteration, Poisson 100³, ms": (iterations.name("cg"), "iteration", 1e3),
    "multigrid set-up and solve, Poisson 100³, s": (
        multigrid.name(100, worker="cpu"),
        "real_time",
        1e-3,
    ),
}
SPHERE = """
[particles]
model = "plummer"
[gravity]
method = "tree"
softening = 0.001
[time]
dt = 0.001
end = 0.004
"""


def by_cores(lab: Lab) -> Records:
    settings = {"run.device": "cpu", "particles.count": lab.size(2**20, 3000)}
    for cores in CORES:
        names = (name for name, _, _ in WORK.values())
        yield from lab.benchmarks(names, threads=cores, prefix=f"threads {cores}/")
        threads = min(cores, lab.machine.cores)
        yield f"threads {cores}/tree", lab.summary(SPHERE, {**settings, "run.threads": threads})
        if cores > 1:
            yield f"ranks {cores}/tree", lab.summary(SPHERE, {**settings, "run.threads": 1}, cores)


def table(r: Results) -> Rows:
    def step(key: str) -> str:
        return figure(r.gpu(key, "seconds.force") / r.gpu(key, "force_evaluations"))

    return [
        ["GPU node's cores", *map(str, CORES)],
        *(
            [title, *(figure(unit * r.gpu(f"threads {n}/{name}", counter)) for n in CORES)]
            for title, (name, counter, unit) in WORK.items()
        ),
        ["a tree step, N = 2²⁰, as threads, s", *(step(f"threads {n}/tree") for n in CORES)],
        ["the same, as ranks", "", *(step(f"ranks {n}/tree") for n in CORES[1:])],
    ]


SECTIONS = [Section("threads", "gpu", 45, by_cores)]
TABLES = {"threads": table}
