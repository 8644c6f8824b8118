"""Direct summation, on the GPU and beside REBOUND."""

import os
import random
import time

from .cells import Rows, figure
from .lab import Lab
from .results import Results
from .section import Records, Section

HEADLINE, ON_ONE_CORE = 262144, 16384
OTHER_COUNTS = (1024, 4096, 16384, 65536, 1048576)
BITS = {32: "single", 64: "double"}
LAWS = {  # whether with the potential, and the kernel's number
    "Plummer softening": (0, 0),
    "the same, with the potential": (1, 0),
    "spline softening": (0, 1),
    "additive softening": (0, 2),
}
ROUNDS = 3


def name(worker: str, count: int, bits: int, potential: int = 0, kernel: int = 0) -> str:
    return f"direct/{worker}/n:{count}/bits:{bits}/potential:{potential}/kernel:{kernel}"


def on_the_gpu(lab: Lab) -> Records:
    by_law = [name("cuda", HEADLINE, bits, *law) for bits in BITS for law in LAWS.values()]
    return lab.benchmarks(by_law + [name("cuda", n, bits) for bits in BITS for n in OTHER_COUNTS])


def rebound_run(count: int) -> dict[str, object]:
    """The rate is N^2 over the time of a leapfrog step: one force evaluation and O(N) more."""
    import rebound

    simulation = rebound.Simulation()
    simulation.integrator = "leapfrog"
    simulation.softening = 0.01
    simulation.dt = 1e-6
    draw = random.Random(1)
    for _ in range(count):
        simulation.add(m=1 / count, x=draw.gauss(0, 1), y=draw.gauss(0, 1), z=draw.gauss(0, 1))
    simulation.steps(1)
    start = time.perf_counter()
    simulation.steps(2)
    return {"pairs": 2 * count**2 / (time.perf_counter() - start), "version": rebound.__version__}


def beside_rebound(lab: Lab) -> Records:
    """The codes take turns on one core, so that a noisy neighbour slows them alike."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    rounds: dict[str, list[object]] = {"rebound": []}
    for _ in range(ROUNDS):
        rounds["rebound"].append(rebound_run(lab.size(ON_ONE_CORE, 500)))
        for key, runs in lab.benchmarks((name("cpu", ON_ONE_CORE, b) for b in BITS), threads=1):
            rounds.setdefault(key, []).extend(runs)
    yield from rounds.items()


def rate(r: Results, count: int, bits: int, *law: int) -> str:
    return figure(r.gpu(name("cuda", count, bits, *law), "pairs") / 1e9, 2)


def by_law(r: Results) -> Rows:
    return [[f"{r.card}, N = {HEADLINE:,}", "Single", "Double"]] + [
        [title, *(rate(r, HEADLINE, bits, *law) for bits in BITS)] for title, law in LAWS.items()
    ]


def by_size(r: Results) -> Rows:
    return [[f"{r.card}, by N", *(f"{count:,}" for count in OTHER_COUNTS)]] + [
        [title, *(rate(r, count, bits) for count in OTHER_COUNTS)] for bits, title in BITS.items()
    ]


def one_core(r: Results) -> Rows:
    peer = r.small("rebound", "pairs")
    ours = [r.small(name("cpu", ON_ONE_CORE, bits), "pairs") for bits in (64, 32)]
    title = f"REBOUND {r.small.text('rebound', 'version')}"
    return [
        [f"One core, N = {ON_ONE_CORE:,}", title, "sparsec, double", "sparsec, single"],
        ["small node", figure(peer / 1e9, 2)]
        + [f"{figure(own / 1e9, 2)} ({figure(own / peer, 2)} times)" for own in ours],
    ]


SECTIONS = [
    Section("direct", "gpu", 15, on_the_gpu),
    Section("rebound", "small", 20, beside_rebound, needs=("rebound",)),
]
TABLES = {"direct": by_law, "direct-sizes": by_size, "direct-rebound": one_core}
