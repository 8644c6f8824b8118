"""Where the time of the last invocation went."""

from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .run import Run
from .style import add_legend, colour, panels
from .text import for_figure

# These do not overlap, as `preconditioner` and `waiting` do with them.
PHASES = {
    "read": "reading",
    "setup": "set-up",
    "force": "forces",
    "check": "force checks",
    "structure": "diagnostics of parts",
    "solve": "solving",
    "output": "output",
}
MOST_TASKS = 8
CAPTION = (
    "Of the last invocation; while that is running, only as far as summary.json has come. "
    "Task times are estimates, and means over the ranks."
)


def phases_of(run: Run) -> dict[str, float]:
    seconds = run.summary["seconds"]
    phases = {name: seconds[key] for key, name in PHASES.items() if seconds.get(key)}
    return phases | {"the rest": max(seconds["total"] - sum(phases.values()), 0)}


def tasks_of(run: Run) -> dict[str, float]:
    """A run lists them once it ends or stops."""
    tasks = run.summary.get("queue", {}).get("tasks", {})
    return {name: task["seconds"] for name, task in tasks.items()}


def draw_bars(axes: Axes, names: list[str], runs: list[Run], times: list[dict[str, float]]) -> None:
    thickness = 0.8 / len(runs)
    for index, (run, seconds) in enumerate(zip(runs, times, strict=True)):
        places = np.arange(len(names)) - 0.4 + (index + 0.5) * thickness
        values = [seconds.get(name, 0) for name in names]
        bars = axes.barh(
            places, values, thickness, color=colour(run.index), label=for_figure(run.name)
        )
        labels = [(f"{v:.3g}" if v < 100 else f"{v:,.0f}") if v else "" for v in values]
        axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.set_yticks(range(len(names)), [for_figure(name) for name in names])
    axes.tick_params("y", length=0)
    axes.invert_yaxis()
    axes.margins(x=0.18)
    axes.set_xlabel("seconds")


def timing_figure(runs: list[Run]) -> Figure:
    phases, tasks = [phases_of(run) for run in runs], [tasks_of(run) for run in runs]
    totals: Counter[str] = Counter()
    for seconds in tasks:
        totals.update(seconds)
    height = 1.6 + 0.14 * MOST_TASKS * (len(runs) + 0.5)
    figure, grid = panels(2 if totals else 1, (5.5, height), margin=1.5 if len(runs) > 1 else 0)

    present = [name for name in [*PHASES.values(), "the rest"] if any(name in p for p in phases)]
    draw_bars(grid[0], present, runs, phases)
    grid[0].set_title("Phases")
    if totals:
        draw_bars(grid[1], [name for name, _ in totals.most_common(MOST_TASKS)], runs, tasks)
        grid[1].set_title("The most costly tasks")
    if len(runs) > 1:
        add_legend(grid[-1])
    return figure
