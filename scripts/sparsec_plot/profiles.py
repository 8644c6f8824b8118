"""A solution against its row number, for matrices that have no grid to cut."""

import math

import numpy as np
from matplotlib.figure import Figure

from .run import Moment, open_hdf5, spread
from .slices import MOST_COLUMNS
from .style import add_legend, colour, draw_curve, panels

MOST_POINTS = 500
MOST_STATES = 5
CAPTION = (
    f"In the input's order of rows, for up to {MOST_COLUMNS} columns. Where rows outnumber pixels, "
    "the band runs from the least value to the greatest."
)


def envelope(moment: Moment) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The first row of each run of rows, and by the name of each panel its two bounds there."""
    with open_hdf5(moment.path) as file:
        x = file["x"]
        length = math.ceil(len(x) / MOST_POINTS)
        parts = {"Re x": np.real, "Im x": np.imag} if x.dtype.kind == "c" else {"x": np.real}
        starts = np.arange(0, len(x), length)
        runs = (x[start : start + length, :MOST_COLUMNS] for start in starts)
        bounds = np.array(
            [[(take(run).min(0), take(run).max(0)) for take in parts.values()] for run in runs]
        )
    columns = bounds.shape[-1]
    return starts + 1, {
        name if columns == 1 else f"{name}, column {column + 1}": bounds[:, part, :, column].T
        for column in range(columns)
        for part, name in enumerate(parts)
    }


def profile_figure(moments: list[Moment], is_timed: bool) -> Figure:
    chosen = spread(moments, MOST_STATES)
    envelopes = [envelope(moment) for moment in chosen]
    count = len(envelopes[0][1])
    figure, grid = panels(count, (8, 3.6) if count == 1 else (5, 2.8), 2, 1 if is_timed else 0)
    for index, (moment, (rows, bounds)) in enumerate(zip(chosen, envelopes, strict=True)):
        for axes, (name, (low, high)) in zip(grid, bounds.items(), strict=True):
            draw_curve(axes, rows, high, color=colour(index), lw=1, label=f"t = {moment.time:.6g}")
            draw_curve(axes, rows, low, color=colour(index), lw=1)
            axes.fill_between(rows, low, high, color=colour(index), alpha=0.5, linewidth=0)
            axes.update_datalim([(1, 0)])
            axes.set(title=name, xlabel="row")
    if is_timed:
        add_legend(grid[:2][-1])
    return figure
