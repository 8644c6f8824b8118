"""The residuals of solves, and the course of time-stepped systems."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .run import Run
from .style import GREY, add_legend, draw_curve, line_style, make_logarithmic, panels
from .text import for_figure

RESIDUAL_CAPTION = (
    "The worst relative residual over the right-hand sides: recomputed at restarts, and between "
    "them the method's own estimate. A cross marks the recomputed residual of the best x."
)
STEPS_CAPTION = "The 2-norm of the state, and the iterations and residual of each step's solve."


def solver_of(run: Run) -> str:
    method, preconditioner = run.summary.get("method"), run.summary.get("preconditioner", "none")
    return for_figure(method if preconditioner == "none" else f"{method} with {preconditioner}")


def residual_figure(runs: list[Run]) -> Figure:
    figure, (axes,) = panels(1, (7, 4), margin=2)
    for run in runs:
        label = solver_of(run) if len(runs) == 1 else f"{for_figure(run.name)}\n{solver_of(run)}"
        steps, look = run.diagnostics["step"], line_style(run.index)
        draw_curve(axes, steps, run.diagnostics["residual"], label=label, **look)
        if run.summary["status"] != "running" and run.summary.get("residual"):
            axes.plot(steps[-1:], [run.summary["residual"]], "x", color=look["color"])
    for tolerance in sorted({run.setting("solver.rtol") for run in runs} - {0, None}):
        axes.axhline(tolerance, color=GREY, ls="--", lw=1, label=f"tolerance {tolerance:g}")
    make_logarithmic(axes)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5], integer=True, min_n_ticks=1))
    axes.set(xlabel="iteration", ylabel="|b − A x| / |b|")
    add_legend(axes)
    return figure


def steps_figure(runs: list[Run]) -> Figure:
    figure, grid = panels(3, (3.8, 3.2), margin=1.5 if len(runs) > 1 else 0)
    norm, iterations, residual = grid
    for axes, column in zip(grid, ("norm", "iterations", "residual"), strict=True):
        rows = slice(0 if axes is norm else 1, None)  # the first row follows no solve
        for run in runs:
            times, values = run.diagnostics["time"][rows], run.diagnostics[column][rows]
            draw_curve(axes, times, values, label=for_figure(run.name), **line_style(run.index))
        axes.set(title=column.capitalize(), xlabel="time")
    iterations.set_ylim(bottom=0)
    iterations.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    make_logarithmic(residual)
    if len(runs) > 1:
        add_legend(residual)
    return figure
