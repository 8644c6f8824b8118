"""A plane through the solution of a grid model."""

import math
from argparse import Namespace
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.colors import Colormap, Normalize
from matplotlib.image import AxesImage

from .framing import AXES, across, line_of_sight
from .gallery import Scene
from .run import InputError, Moment, Run, open_hdf5
from .style import panels

MOST_COLUMNS = 4
LONGEST_TRUE_ASPECT = 5


@dataclass(frozen=True)
class Cut:
    """The plane with this index, from 0, along an axis of the grid."""

    grid: list[int]
    axis: int
    index: int

    def __str__(self) -> str:
        return f"{AXES[self.axis]} = {self.index + 1}"

    def read(self, moment: Moment) -> np.ndarray:
        """Indexed by column of x, unknown of a point, and the vertical and horizontal place."""
        nx, ny, nz = self.grid
        with open_hdf5(moment.path) as file:
            x = file["x"]
            rows = len(x) // nz

            def layer(z: int) -> np.ndarray:
                values = x[z * rows : (z + 1) * rows, :MOST_COLUMNS]
                return values.reshape(ny, nx, rows // (nx * ny), -1)

            if self.axis == 2:
                plane = layer(self.index)
            else:
                plane = np.array([layer(z).take(self.index, 1 - self.axis) for z in range(nz)])
        return plane.transpose(3, 2, 0, 1)


def cut_of(run: Run, options: Namespace) -> Cut | None:
    """None for a matrix from a file, and for a grid that is a line."""
    grid = run.setting("matrix.grid")
    if not grid or grid.count(1) > 1:
        return None
    axis = line_of_sight(options.axis, [points == 1 for points in grid])
    place = math.ceil(grid[axis] / 2) if options.slice is None else options.slice
    if not 1 <= place <= grid[axis]:
        raise InputError(
            f"--slice must be from 1 to {grid[axis]} along {AXES[axis]} in {run.folder}"
        )
    return Cut(grid, axis, place - 1)


def fields_of(unknowns: np.ndarray) -> dict[str, np.ndarray]:
    """The real pictures of one column, by name."""
    names = ["u"] if len(unknowns) == 1 else [f"u{axis}" for axis in AXES]
    fields = dict(zip(names, unknowns, strict=True))
    if not np.iscomplexobj(unknowns):
        return fields
    parts = {"Re": np.real, "Im": np.imag}
    return {f"{part} {name}": take(u) for part, take in parts.items() for name, u in fields.items()}


def colours_for(low: float, high: float) -> tuple[Colormap, Normalize]:
    """The scale always holds zero, so that rounding errors in a constant do not look like much."""
    largest = max(-low, high) or 1
    name, limits = "RdBu_r", (-largest, largest)
    if low >= -1e-3 * largest:
        name, limits = "viridis", (0, largest)
    elif high <= 1e-3 * largest:
        name, limits = "viridis_r", (-largest, 0)
    return matplotlib.colormaps[name].resampled(200), Normalize(*limits)


def ranges_of(cut: Cut, moments: list[Moment]) -> np.ndarray:
    """The least and the greatest value of each column at any time, real or imaginary."""
    extremes = [
        bound(part, axis=(1, 2, 3))
        for plane in map(cut.read, moments)
        for part in (plane.real, plane.imag)
        for bound in (np.min, np.max)
    ]
    return np.column_stack([np.min(extremes, axis=0), np.max(extremes, axis=0)])


def slice_scene(cut: Cut, moments: list[Moment], is_timed: bool) -> Scene:
    """A panel for each field of each column. The fields of a column share a colour scale."""
    columns = [fields_of(unknowns) for unknowns in cut.read(moments[0])]
    per_column = len(columns[0])
    count = len(columns) * per_column
    horizontal, vertical = across(cut.axis)
    width, height = cut.grid[horizontal], cut.grid[vertical]
    shape = np.clip(height / width, 1 / LONGEST_TRUE_ASPECT, LONGEST_TRUE_ASPECT)
    side = (4.8 if count == 1 else 3.2 if per_column < 6 else 1.8) / max(shape, 1)
    size = (side + (1.5 if per_column == 1 else 0.6), side * shape + 1.15)
    figure, grid = panels(count, size, max(per_column, 2), margin=0 if per_column == 1 else 0.9)

    images: list[AxesImage] = []
    for column, (low, high) in enumerate(ranges_of(cut, moments)):
        colours, scale = colours_for(low, high)
        for name, values in columns[column].items():
            axes = grid[len(images)]
            extent = (0.5, width + 0.5, 0.5, height + 0.5)
            images.append(
                axes.imshow(values, colours, scale, origin="lower", extent=extent, aspect="auto")
            )
            axes.set_box_aspect(shape)
            axes.set_title(name if len(columns) == 1 else f"{name}, column {column + 1}")
            axes.set(xlabel=AXES[horizontal], ylabel=AXES[vertical])
            axes.locator_params(nbins=5, integer=True, min_n_ticks=1)
            axes.spines[:].set_visible(False)
        bar = figure.colorbar(images[-1], cax=axes.inset_axes([1.04, 0, 0.05, 1]))
        bar.outline.set_visible(False)
    heading = figure.suptitle("", fontsize=10.5)

    def show(moment: Moment) -> None:
        fields = [u for unknowns in cut.read(moment) for u in fields_of(unknowns).values()]
        for image, values in zip(images, fields, strict=True):
            image.set_data(values)
        heading.set_text(f"{cut},  t = {moment.time:.6g}" if is_timed else str(cut))

    return Scene(figure, [*images, heading], show)


def slice_caption(cut: Cut, moment: Moment) -> str:
    with open_hdf5(moment.path) as file:
        columns = file["x"].shape[1]
    caption = f"The plane {cut} of the {' × '.join(map(str, cut.grid))} grid."
    if columns > MOST_COLUMNS:
        caption += f" These are the first {MOST_COLUMNS} of {columns} columns."
    return caption
