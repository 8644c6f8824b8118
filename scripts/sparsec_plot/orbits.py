"""Pictures of the paths of a few bodies."""

from argparse import Namespace
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from .framing import Frame, across, frame_round
from .gallery import Scene
from .run import Moment, Run
from .snapshots import Species, count_of, sample
from .style import COLOURS, add_legend, colour, panels
from .text import for_figure
from .units import units_of

FEW_BODIES = 64
POINTS_PER_ARC = 12
# Of a chord from what the velocities at its ends predict. On a circle this allows a quarter turn,
# which a cubic follows to 2% of the radius.
GREATEST_MISMATCH = 0.22
ESCAPE_RADIUS = 4  # in units of the system's initial size


@dataclass(frozen=True)
class Orbits:
    """Positions and velocities are indexed by snapshot, body and axis."""

    run: Run
    names: list[str]
    masses: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray
    is_centred: bool

    def caption(self) -> str:
        origin = ", about their centre of mass" if self.is_centred else ""
        return (
            f"The bodies at each snapshot{origin}. Lines are interpolated from positions and "
            "velocities, and are left out where output.interval is too long for that."
        )


def read_orbits(run: Run, selection: list[Species], options: Namespace) -> Orbits:
    states = [sample(moment, selection) for moment in run.moments]
    masses = states[0].masses
    positions = np.array([state.positions for state in states])
    velocities = np.array([state.velocities for state in states])
    is_isolated = count_of(selection) == run.summary["particles"] and not run.has_external_fields
    is_centred = is_isolated and np.count_nonzero(masses) > 1 and not options.centre
    if is_centred:
        for vectors in (positions, velocities):
            vectors -= np.average(vectors, axis=1, weights=masses)[:, None]
    parts = [species.part for species in selection for _ in range(len(species))]
    names = [
        part if part and parts.count(part) == 1 else f"{part or 'body'} {number}"
        for part, number in zip(parts, states[0].ids, strict=True)
    ]
    return Orbits(run, names, masses, positions, velocities, is_centred)


def frame_without_escapers(orbits: Orbits, options: Namespace) -> Frame:
    """A body escapes if it ends far out, and farther than it ever was."""
    radii = np.linalg.norm(orbits.positions, axis=2)
    is_far = radii > ESCAPE_RADIUS * radii[0].max()
    escapes = radii.argmax(axis=0) == len(radii) - 1
    if np.all(escapes & is_far[-1]):  # then there is nothing else to see
        escapes[:] = False
    return frame_round(orbits.positions[~(is_far & escapes)], options)


def arcs(times: np.ndarray, positions: np.ndarray, velocities: np.ndarray) -> np.ndarray:
    """One body's path as cubic Hermite arcs, indexed by interval, point and axis.

    An arc is NaN if the snapshots at its ends are too far apart to tell the way between them.
    """
    steps = np.diff(times)[:, None]
    chord = np.diff(positions, axis=0)
    leaving, arriving = steps * velocities[:-1], steps * velocities[1:]
    mismatch = np.linalg.norm(chord - (leaving + arriving) / 2, axis=1)
    s = np.linspace(0, 1, POINTS_PER_ARC)[:, None]
    points = (
        positions[:-1, None]
        + s**2 * (3 - 2 * s) * chord[:, None]
        + s * (1 - s) ** 2 * leaving[:, None]
        - s**2 * (1 - s) * arriving[:, None]
    )
    is_known = mismatch <= GREATEST_MISMATCH * np.linalg.norm(chord, axis=1)
    # Where most arcs of a body fail, the others have passed by chance.
    points[~is_known | (2 * is_known.sum() < len(is_known))] = np.nan
    return points


def orbit_scene(orbits: Orbits, options: Namespace) -> Scene:
    """The whole paths, on which the bodies move."""
    moments, units = orbits.run.moments, units_of(orbits.run)
    frame = frame_without_escapers(orbits, options)
    seen = across(frame.axis)
    times = np.array([moment.time for moment in moments])
    has_legend = len(orbits.names) <= len(COLOURS)
    figure, (axes,) = panels(1, (5.6, 5.5), margin=1.1 if has_legend else 0)
    for body, name in enumerate(orbits.names):
        positions = orbits.positions[:, body]
        path = arcs(times, positions, orbits.velocities[:, body]).reshape(-1, 3)
        axes.plot(*path[:, seen].T, color=colour(body), linewidth=0.8, alpha=0.55)
        axes.plot(*positions[:, seen].T, ".", color=colour(body), markersize=2.5, alpha=0.7)
        axes.plot([], [], "o", color=colour(body), label=for_figure(name))
    frame.apply(axes, units.length)
    if has_legend:
        add_legend(axes)

    sizes = 30 + 70 * np.cbrt(orbits.masses / (orbits.masses.max() or 1))
    colours = [colour(body) for body in range(len(sizes))]
    bodies = axes.scatter(*orbits.positions[0][:, seen].T, sizes, colours, edgecolors="w", zorder=3)

    def show(moment: Moment) -> None:
        bodies.set_offsets(orbits.positions[moments.index(moment)][:, seen])
        axes.set_title(f"t = {units.time.format(moment.time)}")

    return Scene(figure, [bodies, axes.set_title("")], show)


def orbits_figure(orbits: Orbits, options: Namespace) -> Figure:
    scene = orbit_scene(orbits, options)
    scene.show(orbits.run.moments[-1])
    return scene.figure
