"""The time of one evaluation by the tree."""

from pathlib import Path

from .cells import Rows, error, figure, power_of_two, whole
from .lab import Lab
from .results import Results
from .section import Records, Section

SYSTEMS = {
    "plummer": "Plummer sphere",
    "softened": "with a Plummer softening of 0.05",
    "spline": "with a spline softening of 0.05",
    "escaper": "with one escaper at 10¹²",
    "hernquist": "Hernquist sphere",
}
DIGITS = range(2, 7)
SIZES = (20, 24)  # as exponents of 2
SMALL, HUGE = (14, 16), 27


def name(size: int, digits: int = 3, system: str = "plummer", worker: str = "cuda") -> str:
    return f"tree/{worker}_{system}/log2n:{size}/digits:{digits}"


def on_the_gpu(lab: Lab) -> Records:
    curves = [name(size, digits) for size in SIZES for digits in DIGITS]
    yield from lab.benchmarks([*curves, *map(name, SMALL)])
    yield from lab.benchmarks(name(n, 3, s) for n in SIZES for s in SYSTEMS if s != "plummer")


def largest(lab: Lab) -> Records:
    return lab.benchmarks([name(HUGE)])


def on_one_core(lab: Lab) -> Records:
    return lab.benchmarks((name(20, 3, system, "cpu") for system in SYSTEMS), threads=1)


def headline(r: Results) -> Rows:
    cases = [(size, digits) for size in SIZES for digits in (3, 2)]
    return [
        [f"{r.card}, ms", *(f"{power_of_two(size)} at 1e-{digits}" for size, digits in cases)],
        ["sparsec", *(figure(r.gpu(name(*case), "real_time"), 2) for case in cases)],
        ["its measured error", *(error(r.gpu(name(*case), "p99")) for case in cases)],
    ]


def by_system(r: Results) -> Rows:
    on_card = [f"{r.card}, {power_of_two(size)}, ms" for size in SIZES]
    return [["At 1e-3", *on_card, "One core of the small node, 2²⁰, s"]] + [
        [
            title,
            *(figure(r.gpu(name(size, 3, system), "real_time"), 2) for size in SIZES),
            figure(r.small(name(20, 3, system, "cpu"), "real_time") / 1e3, 2),
        ]
        for system, title in SYSTEMS.items()
    ]


def by_error(r: Results) -> Rows:
    names = [name(24, digits) for digits in DIGITS]
    return [
        [f"{r.card}, 2²⁴, by error", *(f"1e-{digits}" for digits in DIGITS)],
        ["ms", *(figure(r.gpu(each, "real_time"), 2) for each in names)],
        ["device memory, bytes per particle", *(whole(r.gpu(each, "bytes")) for each in names)],
    ]


def by_size(r: Results) -> Rows:
    times = {size: r.gpu(name(size), "real_time") for size in (*SMALL, *SIZES, HUGE)}
    return [
        [f"{r.card}, at 1e-3, by N", *map(power_of_two, times)],
        ["ms", *(figure(time, 2) for time in times.values())],
        ["ns per particle", *(figure(1e6 * time / 2**size, 2) for size, time in times.items())],
        ["device memory, bytes per particle", *(whole(r.gpu(name(n), "bytes")) for n in times)],
    ]


def redraw(r: Results, path: Path) -> None:
    """Leaves the plot as it is, unless all its points were measured."""
    r.take_notes()
    curves = {
        2**size: [(r.gpu(name(size, d), "p99"), r.gpu(name(size, d), "real_time")) for d in DIGITS]
        for size in SIZES
    }
    if not r.gpu.missed:
        from .tree_plot import draw  # nothing else here needs Matplotlib

        draw(curves, path)


SECTIONS = [
    Section("tree", "gpu", 45, on_the_gpu),
    Section("tree-largest", "gpu", 30, largest),
    Section("tree", "small", 50, on_one_core),
]
TABLES = {
    "tree": headline,
    "tree-systems": by_system,
    "tree-errors": by_error,
    "tree-sizes": by_size,
}
