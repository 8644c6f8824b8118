"""Where and from which commit a section's results came."""

import os
import platform
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Machine:
    node: str
    commit: str
    system: str
    cpu: str
    cores: int
    gpu: str  # empty if there is none
    info: str  # all that `sparsec info` says
    quick: bool


def describe(build: Path, node: str | None, quick: bool) -> Machine:
    def find(pattern: str, text: str, otherwise: str) -> str:
        match = re.search(pattern, text)
        return match[1] if match else otherwise

    version, info = (
        subprocess.check_output([build / "sparsec", word], text=True)
        for word in ("--version", "info")
    )
    gpu = find(r"GPU \d+ \(([^,]+),", info, "")
    cpu = find(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), platform.machine())
    return Machine(
        node=node or ("gpu" if gpu else "small"),
        commit=find(r"\(commit ([^)]+)\)", version, "unknown"),
        system=platform.freedesktop_os_release()["PRETTY_NAME"],
        cpu=re.sub(r"\((R|TM)\)| Processor", "", cpu),
        cores=len(os.sched_getaffinity(0)),
        gpu=gpu,
        info=info,
        quick=quick,
    )
