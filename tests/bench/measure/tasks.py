"""What the queue costs: tasks, copies in a steady step, and conversions between layouts."""

from .cells import Rows, figure, whole
from .lab import CONFIGS, Lab, Settings
from .results import Results
from .section import Records, Section

ORDERS = ("independent", "chained")
CHAINS = {
    "bare": "a chain of GPU updates, as bare launches",
    "submitted": "the same, submitted as tasks",
    "replayed": "the same, replayed",
}
SHAPES = {
    "particles": "a migrating particle, in 5 columns",
    "4_doubles": "4 doubles",
    "2_floats": "2 floats",
}
CONVERSIONS = ("to_rows", "to_columns")
GRID = {"matrix.grid": [64, 64, 64]}
STARS = {"time.dt": 1e-3}
# A config, its settings, and the steps of a shorter run. A longer one takes twice as many.
STEADY: dict[str, tuple[str, Settings, int]] = {
    "CG, Jacobi": ("poisson", {**GRID, "solver.preconditioner": "jacobi"}, 70),
    "CG, multigrid": ("poisson", {**GRID, "solver.preconditioner": "amg"}, 4),
    "Direct": ("plummer", {**STARS, "particles.count": 3000, "gravity.method": "direct"}, 70),
    "Tree": ("plummer", {**STARS, "particles.count": 200000, "gravity.method": "tree"}, 70),
}


def layout_name(worker: str, shape: str, move: str) -> str:
    return f"layout/{worker}/{shape}/{move}"


def small_tasks(lab: Lab) -> Records:
    empty = [f"empty_tasks/sparsec_{order}" for order in ORDERS]
    return lab.benchmarks([*empty, *(f"small_gpu_tasks/{chain}" for chain in CHAINS)])


def beside_starpu(lab: Lab) -> Records:
    families = ("empty_tasks/sparsec_", "empty_starpu_tasks/")
    return lab.benchmarks((family + order for family in families for order in ORDERS), repeats=3)


def layouts(lab: Lab) -> Records:
    return lab.benchmarks(layout_name("cuda", s, m) for s in SHAPES for m in ("copy", *CONVERSIONS))


def steady_steps(lab: Lab) -> Records:
    for title, (config, settings, steps) in STEADY.items():
        if "particles.count" in settings:
            settings = {**settings, "particles.count": lab.size(settings["particles.count"], 500)}
        short, long = (
            lab.summary(CONFIGS / f"{config}.toml", {**settings, "run.stop_after": stop})
            for stop in (steps, 2 * steps)
        )
        yield f"steady/{title}", {"short": short, "long": long}


def task_times(r: Results) -> Rows:
    return [
        ["GPU node", "Per task"],
        *(
            [f"empty and {o}", f"{whole(1e9 * r.gpu(f'empty_tasks/sparsec_{o}', 'task'))} ns"]
            for o in ORDERS
        ),
        *(
            [title, f"{figure(1e6 * r.gpu(f'small_gpu_tasks/{chain}', 'task'))} µs"]
            for chain, title in CHAINS.items()
        ),
    ]


def with_starpu(r: Results) -> Rows:
    rows = [["Per task, ns", "sparsec", "StarPU", "Ratio"]]
    for order in ORDERS:
        own = r.small(f"empty_tasks/sparsec_{order}", "task")
        peer = r.small(f"empty_starpu_tasks/{order}", "task")
        rows.append([f"empty and {order}", whole(1e9 * own), whole(1e9 * peer), whole(peer / own)])
    return rows


def steady_costs(r: Results) -> Rows:
    def growth(title: str, *fields: str) -> float:
        key = f"steady/{title}"
        return sum(r.gpu(key, f"long.{field}") - r.gpu(key, f"short.{field}") for field in fields)

    copies = ("queue.bytes_to_device", "queue.bytes_to_host")
    return [
        [r.card, *STEADY],
        ["allocations", *(whole(growth(title, "queue.allocations")) for title in STEADY)],
        ["bytes copied per iteration or step"]
        + [whole(growth(title, *copies) / growth(title, "steps")) for title in STEADY],
    ]


def layout_times(r: Results) -> Rows:
    return [[f"{r.card}, 1 GiB of records, µs", "A plain copy", "To rows", "To columns"]] + [
        [title]
        + [
            whole(1e6 * r.gpu(layout_name("cuda", shape, m), "each"))
            for m in ("copy", *CONVERSIONS)
        ]
        for shape, title in SHAPES.items()
    ]


SECTIONS = [
    Section("queue", "gpu", 4, small_tasks),
    Section("layouts", "gpu", 15, layouts),
    Section("steady", "gpu", 25, steady_steps, "untimed"),
    Section("starpu", "small", 8, beside_starpu, needs=("StarPU",)),
]
TABLES = {
    "tasks": task_times,
    "tasks-starpu": with_starpu,
    "steady": steady_costs,
    "layouts": layout_times,
}
