"""The time of a checkpoint against dd with fsync, and what it costs a run, in TMPDIR."""

import os
import tempfile
import time

from .cells import Rows, figure, percent, span, whole
from .commands import call
from .lab import Lab
from .results import Node, Results
from .section import Records, Section

OVERLAPPED = 4  # checkpoints; the last of a run is one more, and is not overlapped
DD_RUNS = 3
CONFIG = """
[particles]
model = "plummer"
[gravity]
softening = 0.01
[time]
dt = 1e-4
end = 1
[output]
diagnostics_steps = 1000000
"""


def seconds_of_dd(size: int) -> float:
    os.sync()
    with tempfile.NamedTemporaryFile() as file:
        start = time.perf_counter()
        dd = ["dd", "if=/dev/zero", f"of={file.name}", "bs=8M", f"count={size}"]
        call(*dd, "iflag=count_bytes", "conv=fsync", "status=none")
        return time.perf_counter() - start


def measure(lab: Lab, count: int, steps: int) -> Records:
    """`steps` lie between two checkpoints, and must outlast the writing of one."""
    settings = {"particles.count": lab.size(count, 500), "run.stop_after": (OVERLAPPED + 1) * steps}
    os.sync()
    plain = lab.summary(CONFIG, settings)
    yield "checkpoint/plain", plain
    for turn in range(DD_RUNS):
        yield f"checkpoint/dd {turn}", {"seconds": seconds_of_dd(plain["checkpoints"]["bytes"])}
    os.sync()
    yield "checkpoint/busy", lab.summary(CONFIG, {**settings, "checkpoint.steps": steps})


def column(node: Node) -> list[str]:
    plain, busy = "checkpoint/plain", "checkpoint/busy"
    dd = sorted(node(f"checkpoint/dd {turn}", "seconds") for turn in range(DD_RUNS))
    times = [node(run, "checkpoints.seconds") for run in (plain, busy)]
    held = node(busy, "checkpoints.seconds_held") - times[1]
    slowed = node(busy, "seconds.force") - node(plain, "seconds.force")
    return [
        whole(node(plain, "particles")),
        figure(node(plain, "checkpoints.bytes") / 1e9),
        span(dd),
        " and ".join(figure(seconds, 2) for seconds in times),
        " and ".join(percent(dd[DD_RUNS // 2] / seconds) for seconds in times),
        figure(held / OVERLAPPED, 2),
        "nothing" if slowed <= 0 else figure(slowed / OVERLAPPED, 2),
    ]


def table(r: Results) -> Rows:
    titles = [
        "particles",
        "GB",
        "`dd conv=fsync` of as many bytes, three times, s",
        "a checkpoint, in two runs, s",
        "its speed, against the median `dd`",
        "the run stands still, if the write overlaps its steps, s",
        "the steps beside the write are slower by, s",
    ]
    header = ["On the local disk", f"{r.card} run, GPU node", "CPU run, small node"]
    return [header, *map(list, zip(titles, column(r.gpu), column(r.small), strict=True))]


SECTIONS = [
    Section("checkpoints", "gpu", 40, lambda lab: measure(lab, 2**24, 50)),
    Section("checkpoints", "small", 55, lambda lab: measure(lab, 2**22, 1)),
]
TABLES = {"checkpoints": table}
