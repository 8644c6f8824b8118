"""How well N-body runs keep their energy, momentum and angular momentum."""

import numpy as np
from matplotlib.figure import Figure

from .run import Run, spread
from .snapshots import count_of, sample, species_of
from .style import add_legend, draw_curve, line_style, make_logarithmic, panels
from .text import for_figure
from .units import common_clock

CAPTION = (
    "Changes since the start. Momenta often total zero, so they are measured against the sums of "
    "their sizes, estimated from the snapshots. External fields do not conserve them."
)


def momentum_scales(run: Run) -> tuple[float, float] | None:
    """The sums of m |v| and of m |r| |v|, in the first or last snapshot: runs may start at rest."""
    everything = species_of(run)
    if count_of(everything) != run.summary["particles"]:
        return None
    sums = []
    for moment in spread(run.moments, 2):
        some = sample(moment, everything)
        momenta = some.masses * np.linalg.norm(some.velocities, axis=1)
        sums.append([momenta.sum(), momenta @ np.linalg.norm(some.positions, axis=1)])
    linear, angular = np.max(sums, axis=0)
    return (linear, angular) if linear > 0 and angular > 0 else None


def drift(run: Run, vector: str) -> np.ndarray:
    values = np.column_stack([run.diagnostics[f"{vector}_{axis}"] for axis in "xyz"])
    return np.linalg.norm(values - values[0], axis=1)


def errors_of(run: Run) -> dict[tuple[str, str], np.ndarray]:
    """Curves by the title and the label of their panel."""
    errors = {("Energy", "|ΔE / E₀|"): np.abs(run.diagnostics["energy_error"])}
    if run.has_external_fields:
        own = np.abs(run.diagnostics["self_energy_error"])
        return errors | {("Energy, against the particles' own", "|ΔE / W₀|"): own}
    scales = momentum_scales(run)
    linear, angular = scales or (1, 1)
    labels = ("|ΔP| / Σ m |v|", "|ΔL| / Σ m |r| |v|") if scales else ("|ΔP|", "|ΔL|")
    return errors | {
        ("Momentum", labels[0]): drift(run, "momentum") / linear,
        ("Angular momentum", labels[1]): drift(run, "angular_momentum") / angular,
    }


def conservation_figure(runs: list[Run]) -> Figure:
    curves = [errors_of(run) for run in runs]
    kinds = list(dict.fromkeys(kind for errors in curves for kind in errors))
    clocks = common_clock(runs)
    figure, grid = panels(len(kinds), (3.8, 3.2), margin=1.5 if len(runs) > 1 else 0)
    for axes, (title, label) in zip(grid, kinds, strict=True):
        for run, errors, clock in zip(runs, curves, clocks, strict=True):
            values = errors.get((title, label), np.empty(0))
            times = clock.factor * run.diagnostics["time"][: len(values)]
            draw_curve(
                axes, times, values, label=for_figure(run.name), lw=1, **line_style(run.index)
            )
        make_logarithmic(axes)
        axes.set(title=title, xlabel=clocks[0].label("time"), ylabel=label)
    if len(runs) > 1:
        add_legend(grid[:3][-1])
    return figure
