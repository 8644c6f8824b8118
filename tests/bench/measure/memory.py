"""The estimates of `sparsec check`, over the peaks that runs then take."""

import functools

import memory_estimates

from .cells import Rows, span
from .lab import Lab
from .results import Results
from .section import Records, Section

CASES = list(memory_estimates.cases(1))


def compare(lab: Lab, ranks: int, scale: float) -> Records:
    program, size = str(lab.program), lab.size(scale, 0.002)
    for name in CASES:
        try:
            ratios = memory_estimates.compare(program, lab.device, ranks, size, name)
        except RuntimeError as failure:
            print(failure)
            lab.failures.append(name)
        else:
            yield f"memory/{ranks}/{name}", ratios


def table(r: Results) -> Rows:
    rows = [["", "Cases", "Host memory", "GPU memory"]]
    for title, node, ranks in [
        ("small node, 1 rank, scale 1", r.small, 1),
        ("small node, 4 ranks, scale 2", r.small, 4),
        (f"{r.card}, 1 rank, scale 6", r.gpu, 1),
        (f"{r.card}, 3 ranks, scale 6", r.gpu, 3),
    ]:
        cells = [
            span(node(f"memory/{ranks}/{name}", f"{memory}.ratio") for name in CASES)
            if memory == "host" or node is r.gpu
            else ""
            for memory in ("host", "device")
        ]
        rows.append([title, str(len(CASES)), *cells])
    return rows


SECTIONS = [
    Section("memory-ranks", "gpu", 170, functools.partial(compare, ranks=3, scale=6), "untimed"),
    Section("memory", "gpu", 130, functools.partial(compare, ranks=1, scale=6), "untimed"),
    Section("memory", "small", 90, functools.partial(compare, ranks=1, scale=1), "untimed"),
    Section("memory-ranks", "small", 170, functools.partial(compare, ranks=4, scale=2), "untimed"),
]
TABLES = {"memory": table}
