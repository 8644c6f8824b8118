"""Lagrangian radii: from the diagnostics of named parts, or else from the snapshots."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from .orbits import FEW_BODIES
from .run import Run, spread
from .snapshots import SAMPLE, Sample, count_of, sample, species_of
from .style import DASHES, add_legend, colour, draw_curve, make_logarithmic, panels
from .text import for_figure
from .units import common_clock, units_of

MOST_SNAPSHOTS = 100
MOST_PANELS = 12
CAPTION = (
    "The radii about the density centre that hold these shares of the mass. A part with a name has "
    f"them at each row of diagnostics; otherwise they come from up to {SAMPLE:,} particles of each "
    "snapshot."
)


@dataclass(frozen=True)
class Radii:
    times: np.ndarray
    by_percent: dict[str, np.ndarray]


def measure(some: Sample, fractions: list[float]) -> np.ndarray:
    """The centre is found by shrinking spheres (Power et al. 2003)."""
    weights = some.masses if some.masses.any() else some.stride
    positions, weights = some.positions[weights > 0], weights[weights > 0]
    core = np.arange(len(weights))
    while True:
        centre = np.average(positions[core], axis=0, weights=weights[core])
        if len(core) <= max(32, len(weights) // 20):
            break
        kept = len(core) * 3 // 4
        core = core[np.argpartition(np.square(positions[core] - centre).sum(axis=1), kept)[:kept]]
    distances = np.linalg.norm(positions - centre, axis=1)
    order = np.argsort(distances)
    enclosed = np.cumsum(weights[order])
    return distances[order[np.searchsorted(enclosed, np.multiply(fractions, enclosed[-1]))]]


def radii_of(run: Run) -> dict[str, Radii]:
    """By the name of the part. A few bodies have none."""
    named = {}
    for part in run.summary["parts"]:
        pattern = re.compile(re.escape(part["name"]) + r"_r([\d.e+-]+)")
        columns = {
            match[1]: values
            for column, values in run.diagnostics.items()
            if (match := pattern.fullmatch(column))
        }
        if columns and part["particles"] > FEW_BODIES:
            named[part["name"]] = Radii(run.diagnostics["time"], columns)
    everything, fractions = species_of(run), run.setting("output.lagrangian_fractions")
    if named or count_of(everything) <= FEW_BODIES or not fractions:
        return named
    moments = spread(run.moments, MOST_SNAPSHOTS)
    radii = np.array([measure(sample(moment, everything), fractions) for moment in moments])
    columns = {f"{100 * share:g}": radii[:, k] for k, share in enumerate(fractions)}
    return {"all particles": Radii(np.array([moment.time for moment in moments]), columns)}


def radii_figure(runs: list[Run]) -> Figure | None:
    """A panel for each part. Colours tell the runs apart, or the fractions of a single run."""
    parts: dict[tuple[str, str], dict[int, Radii]] = defaultdict(dict)
    for index, run in enumerate(runs):
        for name, radii in radii_of(run).items():
            parts[name, units_of(run).length.label("radius")][index] = radii
    if not parts:
        return None
    clocks, count = common_clock(runs), min(len(parts), MOST_PANELS)
    size = (6.5, 3.6) if count == 1 else (3.6, 2.9)
    figure, grid = panels(count, size, margin=1 if len(runs) == 1 else 2)
    entries = {}
    for axes, ((name, label), curves) in zip(grid, parts.items(), strict=False):
        for index, radii in curves.items():
            for rank, (percent, values) in enumerate(reversed(radii.by_percent.items())):
                look = {"color": colour(rank)}
                entry = f"{percent}%"
                if len(runs) > 1:
                    look = {
                        "color": colour(runs[index].index),
                        "linestyle": DASHES[rank % len(DASHES)],
                    }
                    entry = f"{for_figure(runs[index].name)}, {entry}"
                draw_curve(axes, clocks[index].factor * radii.times, values, **look)
                entries[entry] = look
        make_logarithmic(axes)
        axes.set(title=for_figure(name), xlabel=clocks[0].label("time"), ylabel=label)
    corner = grid[:3][-1]
    for entry, look in entries.items():
        corner.plot([], [], label=entry, **look)
    add_legend(corner)
    return figure
