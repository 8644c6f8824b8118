"""The look that all figures share, and the few steps that most of them take."""

import math
import warnings

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

DPI = 120
GREY = "#777777"
# Paul Tol's schemes, which readers with any colour vision can tell apart.
COLOURS = ["#0077bb", "#ee7733", "#009988", "#cc3311", "#33bbee", "#aa3377", "#999933", "#332288"]
DASHES = ["-", "--", ":", "-."]


def use_style() -> None:
    """Replaces the user's matplotlibrc, which might ask for LaTeX or for fonts that are absent."""
    matplotlib.rcdefaults()
    matplotlib.rcParams.update(
        {
            "agg.path.chunksize": 10000,
            "axes.axisbelow": True,
            "axes.edgecolor": GREY,
            "axes.formatter.limits": (-4, 5),
            "axes.prop_cycle": matplotlib.cycler(color=COLOURS),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titlesize": 10.5,
            "figure.constrained_layout.h_pad": 0.07,
            "figure.constrained_layout.w_pad": 0.07,
            "font.size": 9.5,
            "grid.color": "#e8e8e8",
            "legend.frameon": False,
            "lines.linewidth": 1.4,
            "xtick.color": "#444444",
            "ytick.color": "#444444",
        }
    )
    # Values of a run that blew up overflow on the way, and are then left out of the picture.
    np.seterr(all="ignore")
    warnings.filterwarnings("ignore", "Attempting to set identical")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def line_style(index: int) -> dict[str, str]:
    return {"color": colour(index), "linestyle": DASHES[index // len(COLOURS) % len(DASHES)]}


def panels(
    count: int, size: tuple[float, float], across: int = 3, margin: float = 0, share: bool = False
) -> tuple[Figure, list[Axes]]:
    """Each has this size in inches. The margin is room for a colour bar or a legend."""
    columns = min(count, across)
    rows = math.ceil(count / columns)
    figure = Figure((columns * size[0] + margin, rows * size[1]), DPI, layout="constrained")
    FigureCanvasAgg(figure)
    axes = list(figure.subplots(rows, columns, squeeze=False, sharey=share).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def draw_curve(axes: Axes, x: np.ndarray, y: np.ndarray, **style: object) -> None:
    """A line, with its points marked if they are so few that it could mislead or vanish."""
    y = np.where(np.abs(y) < 1e200, y, np.nan)
    axes.plot(x, y, marker="o" if len(x) <= 30 else "", markersize=3, **style)
    axes.grid(True)


def make_logarithmic(axes: Axes) -> None:
    """Once its curves are drawn. Zeros are left out, unless there is nothing else."""
    values = np.concatenate([line.get_ydata() for line in axes.lines] or [[]])
    if np.any(values > 0):
        axes.set_yscale("log", nonpositive="mask")
        low, high = np.log10(axes.get_ylim())
        if high - low < 2:  # or it might have a single label
            axes.set_ylim(10 ** np.floor(low), 10 ** np.ceil(high))
    elif np.all(values == 0):
        axes.set_yticks([0])


def add_legend(axes: Axes) -> None:
    """To the right of the panel, where it hides no curve."""
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)
