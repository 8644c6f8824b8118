"""What a section measures with: the program, the benchmarks and the published files."""

import contextlib
import functools
import importlib.util
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from . import petsc
from .commands import ROOT, STOPPED, call
from .machine import Machine
from .section import Records

CONFIGS = ROOT / "configs"

# The benchmarks' sizes are compiled in. So a rehearsal runs, for each family, a small one on the
# CPU that has the same counters.
CPU_PRODUCT = "product/cpu/poisson_100/auto/vectors:1"
STAND_INS = {
    "axpby": CPU_PRODUCT,
    "axpy_cublas": CPU_PRODUCT,
    "direct": "direct/cpu/n:256/bits:32/potential:0/kernel:0",
    "empty_starpu_tasks": "empty_tasks/sparsec_chained",
    "empty_tasks": "empty_tasks/sparsec_chained",
    "hermite": "hermite/cpu/n:1024/awake:2",
    "iteration": "iteration/cpu_cg/side:100",
    "jacobi_cg_cusparse": "iteration/cpu_cg/side:100",
    "layout": "layout/cpu/4_doubles/copy",
    "multigrid": "multigrid/cpu_poisson/side:100",
    "product": CPU_PRODUCT,
    "small_gpu_tasks": "empty_tasks/sparsec_chained",
    "tree": "tree/cpu_plummer/log2n:12/digits:3",
}

Settings = Mapping[str, object]
T = TypeVar("T")


@dataclass
class Run:
    folder: Path
    summary: Any  # summary.json, and under "wall" the seconds of the whole process

    def diagnostics(self) -> Any:
        return np.genfromtxt(self.folder / "diagnostics.csv", delimiter=",", names=True)

    def greatest_energy_error(self) -> float:
        return float(np.abs(self.diagnostics()["energy_error"]).max())

    def last_snapshot(self) -> Path:
        return max(self.folder.glob("snapshot_*.hdf5"))


class Lab:
    def __init__(self, build: Path, machine: Machine) -> None:
        self.program = build / "sparsec"
        self.machine = machine
        self.device = "cuda" if machine.node == "gpu" and machine.gpu else "cpu"
        self.data = Path(os.environ.get("SPARSEC_TEST_DATA", "")).resolve()
        self.failures: list[str] = []  # cases without a result, after which a section went on
        self._bench = build / "tests/bench/sparsec_bench"
        self._rehearsed: dict[str, list[Any]] = {}

    def size(self, full: T, quick: T) -> T:
        return quick if self.machine.quick else full

    def has(self, need: str) -> bool:
        """A need that is not named here is a Python module."""
        match need:
            case "a GPU":
                return bool(self.machine.gpu) or self.machine.quick
            case "OpenCL":
                return re.search(r"OpenCL device \d", self.machine.info) is not None
            case "SPARSEC_TEST_DATA":
                return bool(os.environ.get(need)) and self.data.is_dir()
            case "PETSc":
                return bool(petsc.build_of("real"))
            case "StarPU":
                return "empty_starpu_tasks/chained" in self._benchmarks
            case "GNU time":
                return shutil.which("time") is not None
        return importlib.util.find_spec(need) is not None

    @contextlib.contextmanager
    def running(self, config: Path | str, settings: Settings, ranks: int = 1) -> Iterator[Run]:
        """Runs a config, given as a file or as text. Its output lasts as long as the block."""
        launcher = ["mpirun", "-n", ranks, "--bind-to", "none"] if ranks > 1 else []
        flags = [f"--set={k}={v}" for k, v in {"run.device": self.device, **settings}.items()]
        with tempfile.TemporaryDirectory() as folder:
            if isinstance(config, str):
                Path(folder, "run.toml").write_text(config)
                config = Path(folder, "run.toml")
            output = Path(folder, "out")
            start = time.perf_counter()
            call(*launcher, self.program, "run", config, "-o", output, *flags, codes=(0, STOPPED))
            wall = time.perf_counter() - start
            yield Run(output, {**json.loads((output / "summary.json").read_text()), "wall": wall})

    def summary(self, config: Path | str, settings: Settings, ranks: int = 1) -> Any:
        with self.running(config, settings, ranks) as run:
            return run.summary

    def benchmarks(
        self, names: Iterable[str], threads: int | None = None, repeats: int = 1, prefix: str = ""
    ) -> Records:
        """Each benchmark's list of repetitions, from one process. One that fails is noted."""
        names = list(names)
        present = [name for name in names if name in self._benchmarks]
        if self.machine.quick:
            found = {name: self._stand_in(name) for name in present}
        else:
            found = self._run_benchmarks(present, threads, repeats)
        for name in names:
            if found.get(name):
                yield prefix + name, found[name]
            else:
                self.failures.append(name)

    @functools.cached_property
    def _benchmarks(self) -> dict[str, str]:
        """Full names, by what is left of them without the manner of timing."""
        names = subprocess.check_output([self._bench, "--benchmark_list_tests"], text=True).split()
        return {re.sub(r"/(iterations:\d+|real_time|manual_time)", "", n): n for n in names}

    def _run_benchmarks(
        self, names: list[str], threads: int | None, repeats: int
    ) -> dict[str, list[Any]]:
        if not names:
            return {}
        with tempfile.NamedTemporaryFile("r") as file:
            call(
                self._bench,
                f"--benchmark_filter=^({'|'.join(self._benchmarks[name] for name in names)})$",
                f"--benchmark_repetitions={repeats}",
                "--benchmark_min_time=0.2",
                f"--benchmark_out={file.name}",
                threads=threads,
            )
            runs = [run for run in json.load(file)["benchmarks"] if not run.get("error_occurred")]
        # Means and medians have longer names.
        return {n: [run for run in runs if run["name"] == self._benchmarks[n]] for n in names}

    def _stand_in(self, name: str) -> list[Any]:
        other = STAND_INS[name.split("/")[0]]
        if other not in self._rehearsed:
            self._rehearsed |= self._run_benchmarks([other], threads=1, repeats=1)
        return self._rehearsed[other]
