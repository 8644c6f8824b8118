"""The command line. It is read before a Python is chosen, so this file keeps to Python 3.6."""

import argparse
import math
import re
from pathlib import Path

from . import __version__

DESCRIPTION = """\
Draws a run of sparsec, finished or still going, as PNG files and one
self-contained report.html. Several folders give a comparison."""

EXAMPLES = """\
examples:
  sparsec-plot out/plummer
  sparsec-plot out/galaxy-merger --types 2,3 --width 160
  sparsec-plot out/heat --axis x --slice 10
  sparsec-plot out/jacobi out/amg -o comparison

Pictures from an earlier call in the same folder are replaced; other files never are.
The exit code is 0 on success, 2 for a wrong folder or option, and 1 otherwise."""


def number(text: str) -> float:
    value = float(text)
    if not math.isfinite(value):
        raise argparse.ArgumentTypeError(f"{text} is not finite")
    return value


def length(text: str) -> float:
    value = number(text)
    if not 1e-100 < value < 1e100:
        raise argparse.ArgumentTypeError(f"{text} is not a length between 1e-100 and 1e100")
    return value


def ranges(text: str) -> "list[range]":
    found = []
    for word in text.split(","):
        match = re.fullmatch(r"(\d+)(?:-(\d+)(?::([1-9]\d*))?)?", word)
        if not match:
            raise argparse.ArgumentTypeError(f"{word!r} is not N, FIRST-LAST or FIRST-LAST:STEP")
        found.append(range(int(match[1]), int(match[2] or match[1]) + 1, int(match[3] or 1)))
    return found


def types(text: str) -> "list[int]":
    return [int(word) for word in text.split(",")]


def names(text: str) -> "list[str]":
    return text.split(",")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="sparsec-plot",
        description=DESCRIPTION,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument(
        "folders", metavar="RUN_DIR", type=Path, nargs="+", help="the output folder of a run"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="DIR",
        type=Path,
        help="where to write (default: RUN_DIR/plots, or plots/comparison in the first of several)",
    )
    parser.add_argument(
        "--axis",
        choices=["x", "y", "z"],
        help="look along this axis (default: z, or that along which the system is flat)",
    )
    parser.add_argument(
        "--frames",
        metavar="LIST",
        type=ranges,
        help="draw only the snapshots or states with these numbers, like 0,4-8 or 0-500:10",
    )

    nbody = parser.add_argument_group("N-body runs")
    nbody.add_argument(
        "--width",
        type=length,
        help="the side of the frame, in the run's units (default: to hold the bulk at all times)",
    )
    nbody.add_argument(
        "--centre",
        "--center",
        metavar=("H", "V"),
        type=number,
        nargs=2,
        help="the middle of the frame, along its horizontal and its vertical axis",
    )
    nbody.add_argument("--types", metavar="K,...", type=types, help="draw only these types")
    nbody.add_argument("--parts", metavar="NAME,...", type=names, help="draw only these parts")

    grids = parser.add_argument_group("matrix models")
    grids.add_argument(
        "--slice",
        metavar="K",
        type=int,
        help="cut at this grid point along the axis, from 1 (default: the middle)",
    )

    return parser.parse_args()
