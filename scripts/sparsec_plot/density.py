"""Pictures of the projected density of many particles."""

from argparse import Namespace
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from .framing import AXES, Frame, bulk_of, frame_round
from .gallery import Scene
from .orbits import FEW_BODIES
from .projection import lone_peak, surface_density
from .run import Moment, spread
from .snapshots import Species, chunks, count_of, sample
from .style import panels
from .text import for_figure
from .units import Unit, Units

PROBES = 13  # snapshots that set the frame and the colours; the overview's four are among them
MOST_DECADES = 5
MOST_PARTS = 12


def frame_for(subjects: list[tuple[list[Moment], list[Species]]], options: Namespace) -> Frame:
    """Holds the bulk of each species at all times. One of a few particles may be an escaper."""
    corners = []
    for moments, selection in subjects:
        least = min(count_of(selection) / 100, max(map(len, selection)))
        for species in (species for species in selection if len(species) >= least):
            for moment in spread(moments, PROBES):
                corners.append(bulk_of(sample(moment, [species], 4096).positions))
    return frame_round(np.concatenate(corners), options)


@dataclass(eq=False)
class Projector:
    """Some particles of one run, seen through one frame."""

    selection: list[Species]
    moments: list[Moment]
    frame: Frame
    units: Units
    probed: dict[Moment, np.ndarray] = field(default_factory=dict)

    @cached_property
    def typical_mass(self) -> float | None:
        """None for tracers, alone or round a few bodies. They are counted, not weighed."""
        some = sample(self.moments[-1], self.selection, 4096)
        massive = some.masses > 0
        if not massive.all() and some.stride[massive].sum() <= FEW_BODIES:
            return None
        return float(np.median((some.masses / some.stride)[massive]))

    @property
    def unit(self) -> Unit:
        return self.units.surface_density if self.typical_mass else self.units.number_density

    @property
    def quantity(self) -> str:
        return "surface density" if self.typical_mass else "particles per area"

    def image(self, moment: Moment) -> np.ndarray:
        if moment in self.probed:
            return self.probed[moment]
        particles = chunks(moment, self.selection)
        return self.unit.factor * surface_density(particles, self.frame, not self.typical_mass)

    def limits(self) -> tuple[float, float]:
        """From the faintest that means anything to the peak, unless a point mass makes that."""
        self.probed = {moment: self.image(moment) for moment in spread(self.moments, PROBES)}
        one_particle = self.unit.factor * (self.typical_mass or 1) * lone_peak(self.frame)
        background = min(np.quantile(image, 0.02) for image in self.probed.values())
        low = max(one_particle / 2, background)
        peak = max(image.max() for image in self.probed.values())
        return low, np.clip(peak, 10 * low, 10**MOST_DECADES * low)

    def draw(self, axes: Axes, moment: Moment, scale: LogNorm) -> AxesImage:
        colours = matplotlib.colormaps["magma"].resampled(200)
        shown = axes.imshow(
            self.image(moment),
            cmap=colours.with_extremes(bad=colours(0)),
            norm=scale,
            origin="lower",
            extent=self.frame.extent,
            interpolation_stage="data",
        )
        self.frame.apply(axes, self.units.length)
        axes.spines[:].set_visible(False)
        return shown

    def add_colour_bar(self, shown: AxesImage, axes: Axes) -> None:
        bar = axes.figure.colorbar(shown, cax=axes.inset_axes([1.03, 0, 0.04, 1]))
        bar.set_label(self.unit.label(self.quantity))
        bar.outline.set_visible(False)

    def stamp(self, moment: Moment) -> str:
        return f"t = {self.units.time.format(moment.time)}"

    def caption(self) -> str:
        return (
            f"{self.quantity.capitalize()} of {count_of(self.selection):,} particles, "
            f"seen along {AXES[self.frame.axis]}."
        )


def scale_for(projectors: list[Projector]) -> LogNorm:
    lows, highs = zip(*(projector.limits() for projector in projectors), strict=True)
    return LogNorm(min(lows), max(highs))


def density_scene(projector: Projector, scale: LogNorm) -> Scene:
    figure, (axes,) = panels(1, (5.6, 5.5), margin=0.9)
    shown = projector.draw(axes, projector.moments[0], scale)
    projector.add_colour_bar(shown, axes)

    def show(moment: Moment) -> None:
        shown.set_data(projector.image(moment))
        axes.set_title(projector.stamp(moment))

    return Scene(figure, [shown, axes.set_title("")], show)


def overview_figure(projector: Projector, scale: LogNorm) -> Figure:
    """Four snapshots side by side."""
    moments = spread(projector.moments, 4)
    figure, strip = panels(len(moments), (2.75, 3.4), across=4, margin=1.5, share=True)
    for axes, moment in zip(strip, moments, strict=True):
        shown = projector.draw(axes, moment, scale)
        axes.set_title(projector.stamp(moment))
        axes.label_outer()
    projector.add_colour_bar(shown, strip[-1])
    return figure


def parts_figure(whole: Projector) -> Figure | None:
    """Each part, or each type of a lone part, in the last snapshot."""
    has_parts = len({species.part for species in whole.selection}) > 1
    groups = defaultdict(list)
    for species in whole.selection:
        groups[species.part if has_parts else f"type {species.type}"].append(species)
    if len(groups) == 1:
        return None
    names = list(groups)[:MOST_PARTS]
    figure, grid = panels(len(names), (4.1, 3.3), across=2 if len(names) == 4 else 3)
    for axes, name in zip(grid, names, strict=False):
        part = Projector(groups[name], whole.moments[-1:], whole.frame, whole.units)
        scale = scale_for([part])
        part.add_colour_bar(part.draw(axes, part.moments[0], scale), axes)
        axes.set_title(for_figure(name))
    return figure
