"""OpenCL's bodies beside CUDA's, on one GPU."""

from collections.abc import Callable

from . import direct, iterations, products, tasks
from .cells import Rows, percent, whole
from .lab import Lab
from .results import Results
from .section import Records, Section

N = direct.HEADLINE
SEVEN, GRAPH = "poisson_256", products.GRAPH
# The benchmark for a worker, and its counter.
WORK: dict[str, tuple[Callable[[str], str], str]] = {
    f"direct forces, N = {N:,}, single, G pairs/s": (lambda w: direct.name(w, N, 32), "pairs"),
    "the same in double": (lambda w: direct.name(w, N, 64), "pairs"),
    "single, with the potential": (lambda w: direct.name(w, N, 32, potential=1), "pairs"),
    "single, with spline softening": (lambda w: direct.name(w, N, 32, kernel=1), "pairs"),
    "DIA product, 7-point 256³, µs": (lambda w: products.name(SEVEN, worker=w), "product"),
    "the same as SELL": (lambda w: products.name(SEVEN, "sell", worker=w), "product"),
    "the same as CSR": (lambda w: products.as_csr(SEVEN, w), "product"),
    "CSR product, the power-law graph, µs": (lambda w: products.as_csr(GRAPH, w), "product"),
    "Jacobi-CG iteration, 256³, µs": (lambda w: iterations.name("cg", 256, w), "iteration"),
    "the same at 64³": (lambda w: iterations.name("cg", 64, w), "iteration"),
    "1 GiB of particles to rows, µs": (
        lambda w: tasks.layout_name(w, "particles", "to_rows"),
        "each",
    ),
    "the same to columns": (lambda w: tasks.layout_name(w, "particles", "to_columns"), "each"),
}
WORKERS = ("cuda", "opencl")


def both(lab: Lab) -> Records:
    names = (name(worker) for name, _ in WORK.values() for worker in WORKERS)
    return lab.benchmarks(names, prefix="opencl/")


def table(r: Results) -> Rows:
    rows = [[r.card, "CUDA", "OpenCL", "Share"]]
    for title, (name, counter) in WORK.items():
        cuda, opencl = (r.gpu(f"opencl/{name(worker)}", counter) for worker in WORKERS)
        unit, share = (1e-9, opencl / cuda) if counter == "pairs" else (1e6, cuda / opencl)
        rows.append([title, whole(unit * cuda), whole(unit * opencl), percent(share)])
    return rows


SECTIONS = [Section("opencl", "gpu", 45, both, needs=("OpenCL",))]
TABLES = {"opencl": table}
