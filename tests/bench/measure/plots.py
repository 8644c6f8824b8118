"""The time that it takes to plot a large run."""

import re
import sys

from .cells import Rows, figure, whole
from .commands import SCRIPTS, call
from .lab import Lab
from .results import Results
from .section import Records, Section


def plot(lab: Lab) -> Records:
    flags = [f"--program={lab.program}", f"--particles={lab.size(10_000_000, 1000)}"]
    yield "plot", {"printed": call(sys.executable, SCRIPTS / "plot_speed.py", *flags)}


def table(r: Results) -> Rows:
    printed = r.small.text("plot", "printed")
    lines = re.findall(r"(.*): ([\d.]+) s, ([\d.]+) s of CPU, peak (\d+) MiB", printed)
    return [["Small node", "s", "CPU s", "Peak MiB"]] + [
        [title, figure(float(wall), 2), figure(float(cpu), 2), whole(float(peak))]
        for title, wall, cpu, peak in lines
    ]


SECTIONS = [Section("plot", "small", 40, plot, needs=("matplotlib",))]
TABLES = {"plot": table}
