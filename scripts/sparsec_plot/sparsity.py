"""Where a matrix has entries and how the ranks share them, from pattern.hdf5."""

import math
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .run import Run, open_hdf5
from .style import COLOURS, panels

MOST_OUTLINED_RANKS = 128


@dataclass(frozen=True)
class Pattern:
    rows: int
    bin_size: int
    counts: np.ndarray
    first_rows: np.ndarray  # these three are by rank
    nonzeros: np.ndarray
    halo_nonzeros: np.ndarray


def read_pattern(path: Path) -> Pattern:
    with open_hdf5(path) as file:
        rows, bin_size = int(file.attrs["rows"]), int(file.attrs["bin_size"])
        counts = np.zeros((math.ceil(rows / bin_size),) * 2, np.int64)
        row, column, count = file["bins"][...].T
        np.add.at(counts, (row, column), count)
        by_rank = (file[name][...] for name in ("first_row", "nonzeros", "halo_nonzeros"))
        return Pattern(rows, bin_size, counts, *by_rank)


def sparsity_caption(run: Run, pattern: Pattern) -> str:
    matrix = "M + θ dt A" if run.is_time_stepped else "The matrix"
    caption = f"{matrix} has {pattern.rows:,} rows and {pattern.nonzeros.sum():,} nonzeros."
    if len(pattern.first_rows) == 1:
        return f"{caption} One rank holds them all."
    if run.summary.get("partition") == "graph":
        caption += " Rows and columns are renumbered by the graph partition."
    return f"{caption} A rank has a band of rows; its entries outside its square need the halo."


def draw_matrix(axes: Axes, pattern: Pattern) -> None:
    edge = len(pattern.counts) * pattern.bin_size
    shown = axes.imshow(
        np.ma.masked_equal(pattern.counts, 0),
        cmap=ListedColormap(matplotlib.colormaps["Blues"](np.linspace(0.4, 1, 128))),
        norm=LogNorm(1, max(pattern.counts.max(), 10)),
        extent=(0, edge, edge, 0),
        interpolation="nearest",
    )
    if pattern.bin_size > 1:
        label = f"nonzeros in a bin of {pattern.bin_size:,} × {pattern.bin_size:,}"
        axes.figure.colorbar(shown, cax=axes.inset_axes([1.03, 0, 0.03, 1]), label=label)
    else:
        shown.set_clim(0.1, 1)
    axes.set(xlim=(0, pattern.rows), ylim=(pattern.rows, 0), xlabel="column", ylabel="row")
    axes.locator_params(nbins=6, integer=True)
    axes.spines[:].set_visible(True)


def draw_split(axes: Axes, pattern: Pattern) -> None:
    ends = [*pattern.first_rows[1:], pattern.rows]
    for rank, (first, end) in enumerate(zip(pattern.first_rows, ends, strict=True)):
        if rank % 2:
            axes.axhspan(first, end, color="#f3f3f3", linewidth=0, zorder=-1)
        corners = [first, end, end, first], [first, first, end, end]
        axes.fill(*corners, fill=False, edgecolor=COLOURS[1], linewidth=0.9)


def draw_loads(axes: Axes, pattern: Pattern) -> None:
    ranks = np.arange(len(pattern.nonzeros))
    own = pattern.nonzeros - pattern.halo_nonzeros
    thickness = 0.8 if len(ranks) <= 32 else 1
    axes.barh(ranks, own, thickness, label="own columns")
    axes.barh(ranks, pattern.halo_nonzeros, thickness, left=own, label="halo")
    axes.set(xlabel="nonzeros", ylabel="rank", ylim=(len(ranks) - 0.5, -0.5))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.locator_params("x", nbins=4)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)


def sparsity_figure(pattern: Pattern) -> Figure:
    """The matrix gets more pixels than it has bins, so that none is lost."""
    ranks = len(pattern.first_rows)
    figure, grid = panels(min(ranks, 2), (7, 5.8) if ranks == 1 else (5.2, 5.8))
    draw_matrix(grid[0], pattern)
    if ranks > 1:
        grid[0].get_gridspec().set_width_ratios([2, 1])
        draw_loads(grid[1], pattern)
    if 1 < ranks <= MOST_OUTLINED_RANKS:
        draw_split(grid[0], pattern)
    return figure
