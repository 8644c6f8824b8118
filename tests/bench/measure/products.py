"""Sparse products, beside cuSPARSE's."""

import math
import statistics

from .cells import Rows, figure, whole
from .lab import Lab
from .results import Node, Results
from .section import Records, Section

GRAPH = "graph_23"
MATRICES = {
    "poisson_256": "7-point 256³",
    "poisson27_160": "27-point 160³",
    "elasticity_80": "elasticity 80³, in 3 × 3 blocks",
    GRAPH: "a power-law graph of 2²³ nodes, numbered at random",
    "helmholtz_220": "Helmholtz 220³, complex",
}
BLOCKS = {2: "blocks2_90", 4: "blocks4_56", 5: "blocks5_48", 6: "blocks6_43"}
FORMATS = ("auto", "sell", "csr")
AXPBY = {"a complex axpby on vectors of 1 GiB": "axpby/cuda", "cuBLAS's axpy": "axpy_cublas"}


def name(matrix: str, storage: str = "auto", vectors: int = 1, worker: str = "cuda") -> str:
    return f"product/{worker}/{matrix}/{storage}/vectors:{vectors}"


def as_csr(matrix: str, worker: str = "cuda") -> str:
    """The graph is benchmarked only as `auto`, which is CSR."""
    return name(matrix, "auto" if matrix == GRAPH else "csr", worker=worker)


def peers(matrix: str) -> dict[str, str]:
    """cuSPARSE's benchmarks, with their formats."""
    formats = {"csr": "CSR", "csr2": "CSR", "coo": "COO"}
    if matrix != GRAPH:
        formats["sell"] = "SELL"
    if matrix.startswith("elasticity"):
        formats["bsr"] = "BSR"
    return {f"product/cusparse/{matrix}/{key}": title for key, title in formats.items()}


def many_vectors(matrix: str, worker: str) -> list[str]:
    return [name(matrix, storage, vectors, worker) for storage in FORMATS for vectors in (1, 8)]


def on_the_gpu(lab: Lab) -> Records:
    """A process builds each matrix once, for all the codes."""
    for matrix in MATRICES:
        names = {name(matrix), as_csr(matrix), *peers(matrix)}
        if matrix == "poisson27_160":
            names.update(many_vectors(matrix, "cuda"))
        yield from lab.benchmarks(sorted(names))


def blocks_and_vectors(lab: Lab) -> Records:
    return lab.benchmarks([*(name(matrix, "bcsr") for matrix in BLOCKS.values()), *AXPBY.values()])


def on_one_core(lab: Lab) -> Records:
    return lab.benchmarks(many_vectors("poisson27_100", "cpu"), threads=1)


def beside_cusparse(r: Results) -> Rows:
    titles = ["`auto`", "sparsec as CSR", "cuSPARSE's best", "cuSPARSE as CSR", "Best over `auto`"]
    rows, ratios = [[f"{r.card}, µs", *titles]], []
    for matrix, title in MATRICES.items():
        own, csr = (1e6 * r.gpu(each, "product") for each in (name(matrix), as_csr(matrix)))
        chosen = r.gpu.text(name(matrix), "label").split()[0].upper()
        times = [(1e6 * r.gpu(each, "product"), kind) for each, kind in peers(matrix).items()]
        times = [pair for pair in times if not math.isnan(pair[0])]
        best, kind = min(times, default=(math.nan, ""))
        peer_csr = min((time for time, kind in times if kind == "CSR"), default=math.nan)
        ratios.append(best / own)
        cells = [f"{whole(own)}, {chosen}", whole(csr), f"{whole(best)}, {kind}", whole(peer_csr)]
        rows.append([title, *cells, figure(ratios[-1])])
    return [*rows, ["geometric mean", "", "", "", "", figure(statistics.geometric_mean(ratios))]]


def bandwidths(r: Results) -> Rows:
    names = {f"BCSR, blocks of {side}": name(matrix, "bcsr") for side, matrix in BLOCKS.items()}
    return [[r.card, "TB/s"]] + [
        [title, figure(r.gpu(each, "bytes_per_second") / 1e12)]
        for title, each in (names | AXPBY).items()
    ]


def gains_of_many_vectors(r: Results) -> Rows:
    def gains(node: Node, matrix: str, worker: str) -> list[str]:
        times = [node(each, "product") for each in many_vectors(matrix, worker)]
        return [
            figure(8 * one / all_, 2) for one, all_ in zip(times[::2], times[1::2], strict=True)
        ]

    return [
        ["27-point: 8 single products over one of 8 vectors", "DIA", "SELL", "CSR"],
        [f"{r.card}, 160³", *gains(r.gpu, "poisson27_160", "cuda")],
        ["one core of the small node, 100³", *gains(r.small, "poisson27_100", "cpu")],
    ]


SECTIONS = [
    Section("products", "gpu", 75, on_the_gpu),
    Section("bandwidths", "gpu", 18, blocks_and_vectors),
    Section("products", "small", 35, on_one_core),
]
TABLES = {
    "products": beside_cusparse,
    "bandwidths": bandwidths,
    "many-vectors": gains_of_many_vectors,
}
