"""Drives the built program as a user would, and reads what it writes."""

import contextlib
import fcntl
import functools
import json
import os
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPARSEC_BUILD", ROOT / "build"))
CONFIGS = ROOT / "configs"

# Small problems of each kind, as a config and its overrides.
CLUSTER = (
    CONFIGS / "plummer.toml",
    {"particles.count": 301, "time.dt": 0.01, "time.end": 0.4, "output.interval": 0.125},
)
CUBE = (CONFIGS / "poisson.toml", {"matrix.grid": [61, 47, 5], "solver.rtol": 1e-11})
ENDLESS = {"time.end": 1e7, "output.interval": 1e7}
# With an end of its own, so that no real Slurm is asked for one.
SLURM_JOB = {"SLURM_JOB_ID": "41", "SLURM_JOB_END_TIME": "4000000000"}
ODD_NAME = 'l\'été "à" $HOME *'


def command(*args, ranks=1, program="sparsec"):
    launcher = ["mpirun", "-n", ranks, "--bind-to", "none"] if ranks > 1 else []
    return [str(word) for word in [*launcher, BUILD / program, *args]]


def sparsec(*args, ranks=1, code=0, env=None, program="sparsec", **options):
    """Runs the program, and checks its exit code against one or a tuple of them."""
    done = subprocess.run(
        command(*args, ranks=ranks, program=program),
        capture_output=True,
        text=True,
        timeout=300,
        stdin=subprocess.DEVNULL,
        env={**os.environ, **(env or {})},
        check=False,
        **options,
    )
    assert done.returncode in (code if isinstance(code, tuple) else [code]), (
        done.stdout + done.stderr
    )
    return done


def run_args(problem, output, settings=None):
    config, base = problem if isinstance(problem, tuple) else (problem, {})
    overrides = [f"--set={key}={value}" for key, value in {**base, **(settings or {})}.items()]
    return ["run", config, "-o", output, *overrides]


def run(problem, output, settings=None, *flags, **options):
    return sparsec(*run_args(problem, output, settings), *flags, **options)


def wait_until(holds, seconds=120, pause=0.01):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(pause)


@contextlib.contextmanager
def started(*args, ranks=1, env=None):
    """The program as a process, which does not outlive the block."""
    with subprocess.Popen(
        command(*args, ranks=ranks), stdin=subprocess.DEVNULL, env={**os.environ, **(env or {})}
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def held_at_the_door(folder):
    """Keeps a run waiting for its folder, before it has done anything, until this is closed."""
    Path(folder).mkdir()
    with Path(folder, "sparsec.lock").open("w") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        yield file


def checkpoint_steps(folder):
    return sorted(int(path.stem.split("_")[1]) for path in Path(folder).glob("checkpoint_*.hdf5"))


@functools.lru_cache(maxsize=1)
def machine_info():
    return sparsec("info").stdout


@functools.cache
def is_sanitized():
    return b"libasan" in (BUILD / "sparsec").read_bytes()


def has_gpu():
    return "no GPU" not in machine_info()


def require_device(name):
    """Skips the test unless this value of run.device can be used here."""
    if name == "cuda" and not has_gpu():
        pytest.skip("there is no GPU")
    if name == "opencl" and "no OpenCL device" in machine_info():
        pytest.skip("there is no OpenCL device")


def the_error(done):
    """The one error message of a failed command."""
    errors = [line for line in done.stderr.splitlines() if "error: " in line]
    assert len(errors) == 1, done.stderr
    return errors[0]


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def diagnostics(folder):
    return np.atleast_1d(np.genfromtxt(Path(folder, "diagnostics.csv"), delimiter=",", names=True))


def snapshots(folder):
    """Each snapshot as a dict of its data sets and its time."""
    result = []
    for path in sorted(Path(folder).glob("snapshot_*.hdf5")):
        with h5py.File(path, "r") as file:
            datasets = {name: data[...] for name, data in file["PartType1"].items()}
            result.append({"Time": file["Header"].attrs["Time"], **datasets})
    return result


def solution(path):
    with h5py.File(path, "r") as file:
        assert file["x"].shape[1] == 1
        return file["x"][:, 0]


def contents(folder, *patterns):
    """The bytes of a folder's files, by name."""
    paths = [path for pattern in patterns or ["*"] for path in Path(folder).glob(pattern)]
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


def results(folder):
    """The files that must be the same, to the bit, however a run was interrupted."""
    found = contents(folder, "snapshot_*", "state_*", "solution.hdf5", "diagnostics.csv")
    assert len(found) > 1
    return found
