"""The Hermite scheme's forces and jerks, and a whole run of a published cluster."""

from .cells import Rows, error, figure, whole
from .lab import Lab
from .results import Results
from .section import Records, Section

AWAKE = (0, 512, 32, 2)  # 0 is all
CASES = (("cuda", 131072), ("cuda", 16384), ("cpu", 16384))
ETAS = (0.02, 0.01)
CLUSTER = '[time]\nintegrator = "hermite"\ndt = 0.125\nend = 1\n'


def name(worker: str, count: int, awake: int) -> str:
    return f"hermite/{worker}/n:{count}/awake:{awake}"


def kernels(lab: Lab) -> Records:
    return lab.benchmarks(name(*case, awake) for case in CASES for awake in AWAKE)


def nbabel(lab: Lab) -> Records:
    table = lab.data / "particles" / lab.size("input16k", "input128")
    for eta in ETAS:
        yield f"nbabel/{eta}", lab.summary(CLUSTER, {"particles.file": table, "time.eta": eta})


def rates(r: Results) -> Rows:
    places = {"cuda": r.card, "cpu": "all the GPU node's cores"}
    header = ["Force and jerk in double precision, G pairs/s", "All awake", *map(str, AWAKE[1:])]
    return [header] + [
        [f"{places[worker]}, N = {count:,}"]
        + [figure(r.gpu(name(worker, count, awake), "pairs") / 1e9, 2) for awake in AWAKE]
        for worker, count in CASES
    ]


def cluster(r: Results) -> Rows:
    title = f"NBabel's 16,384 stars for one time unit, {r.card}"
    return [[title, "Energy error", "Substeps", "Whole run, s"]] + [
        [
            f"`eta` = {eta}",
            error(abs(r.gpu(f"nbabel/{eta}", "energy_error"))),
            whole(r.gpu(f"nbabel/{eta}", "adaptive.substeps")),
            figure(r.gpu(f"nbabel/{eta}", "wall"), 2),
        ]
        for eta in ETAS
    ]


SECTIONS = [
    Section("hermite", "gpu", 8, kernels),
    Section("nbabel", "gpu", 4, nbabel, needs=("SPARSEC_TEST_DATA",)),
]
TABLES = {"hermite": rates, "hermite-cluster": cluster}
