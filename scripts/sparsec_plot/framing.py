"""The one square through which all snapshots of a run are seen."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from .units import Unit

AXES = "xyz"

REACH = 4  # in median radii: 94% of a Plummer sphere, and 99% of an exponential disk
MARGIN = 1.2


def across(axis: int) -> list[int]:
    """The horizontal and the vertical axis, for a look along this one."""
    return [other for other in range(3) if other != axis]


def line_of_sight(asked: str | None, is_flat: Sequence[bool]) -> int:
    if asked:
        return AXES.index(asked)
    return next((axis for axis in (2, 1, 0) if is_flat[axis]), 2)


@dataclass(frozen=True)
class Frame:
    axis: int
    centre: tuple[float, float]
    width: float

    @property
    def extent(self) -> list[float]:
        """Left, right, bottom and top."""
        return [middle + side * self.width / 2 for middle in self.centre for side in (-1, 1)]

    def apply(self, axes: Axes, length: Unit) -> None:
        horizontal, vertical = (length.label(AXES[axis]) for axis in across(self.axis))
        axes.set(xlim=self.extent[:2], ylim=self.extent[2:], xlabel=horizontal, ylabel=vertical)
        axes.set_aspect("equal")
        axes.locator_params(nbins=6)


def bulk_of(points: np.ndarray) -> np.ndarray:
    """Two corners of a box round a cloud of points, without its escapers or its thin outskirts."""
    centre = np.median(points, axis=0)
    distances = np.abs(points - centre)
    reach = REACH * np.median(np.hypot.reduce(distances, axis=1))
    reaches = np.minimum(reach, np.quantile(distances, 0.99, axis=0))
    return np.array([centre - reaches, centre + reaches])


def frame_round(points: np.ndarray, options: Namespace) -> Frame:
    """The least frame that holds these points in space, but for what the user has chosen."""
    axis = line_of_sight(options.axis, np.ptp(points, axis=0) == 0)
    seen = points[:, across(axis)]
    centre = np.array(options.centre or (seen.min(axis=0) + seen.max(axis=0)) / 2)
    width = 2 * MARGIN * np.abs(seen - centre).max()
    least = 1e-9 * np.abs(centre).max()  # or rounding would merge the edges
    return Frame(axis, tuple(centre), max(options.width or width or 1.0, least))
