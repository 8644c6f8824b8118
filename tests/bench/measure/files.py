"""The speed of reading a matrix, and how the cost of each reader and writer grows."""

import tempfile
from dataclasses import asdict
from pathlib import Path

import file_scaling
import read_matrix

from .cells import Rows, figure, span, whole
from .commands import call
from .lab import Lab
from .results import Results
from .section import Records, Section

RANKS = (1, 2, 4)


def reading(lab: Lab) -> Records:
    program = str(lab.program)
    with tempfile.TemporaryDirectory() as folder:
        text, binary = Path(folder, "a.mtx"), Path(folder, "a.h5")
        for title, order in read_matrix.ORDERS.items():
            read_matrix.write_market(text, lab.size(500, 2), 16, *order)
            for ranks in RANKS:
                cost = read_matrix.measure(program, text, ranks, threads=1, rounds=2)
                yield f"read/{title}/{ranks}", {**asdict(cost), "bytes": text.stat().st_size}
        call(program, "convert", text, binary)
        load = read_matrix.measure(program, binary, ranks=1, threads=1, cold=True).wall
        plain = min(read_matrix.plain_read_seconds(binary, cold=True) for _ in range(3))
        yield "read/hdf5", {"bytes": binary.stat().st_size, "load": load, "plain": plain}


def growth(lab: Lab) -> Records:
    steps = file_scaling.growths(lab.program, lab.size(200_000, 1000))
    yield "growth", {"all": [asdict(each) for each in steps]}


def rates(r: Results) -> Rows:
    def rate(key: str) -> str:
        return whole(r.small(key, "bytes") / 1e6 / r.small(key, "cpu"))

    header = ["Small node", "MB of text", "MB per CPU second on 1 rank", "on 4 ranks"]
    return [[*header, "Peak MB per rank on 1", "on 2", "on 4"]] + [
        [
            title,
            whole(r.small(f"read/{title}/1", "bytes") / 1e6),
            *(rate(f"read/{title}/{ranks}") for ranks in (1, 4)),
            *(whole(r.small(f"read/{title}/{ranks}", "peak_megabytes")) for ranks in RANKS),
        ]
        for title in reversed(read_matrix.ORDERS)
    ]


def hdf5(r: Results) -> Rows:
    size, load, plain = (r.small("read/hdf5", field) for field in ("bytes", "load", "plain"))
    return [
        ["From disk", "MB", "Loading, s", "A plain read of the file, s"],
        ["the general matrix as HDF5", whole(size / 1e6), figure(load, 2), figure(plain, 2)],
    ]


def growths(r: Results) -> Rows:
    def ratios(field: str, least: float) -> str:
        pairs = [(e["small"][field], e["large"][field]) for e in r.small.value("growth", "all", [])]
        return span((large / small for small, large in pairs if small >= least), 2)

    return [
        ["Small node", "CPU time", "Memory"],
        [
            "growth of each reader and writer",
            ratios("seconds", file_scaling.LEAST_SECONDS),
            ratios("megabytes", file_scaling.LEAST_MEGABYTES),
        ],
    ]


SECTIONS = [
    Section("reading", "small", 100, reading),
    Section("growth", "small", 150, growth, "long", ("GNU time",)),
]
TABLES = {"reading": rates, "reading-hdf5": hdf5, "growth": growths}
