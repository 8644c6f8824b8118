"""Runs other programs."""

import os
import shlex
import subprocess
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SCRIPTS = ROOT / "tests/bench"
NOT_CONVERGED, STOPPED = 3, 76


def call(*command: object, threads: int | None = None, codes: Iterable[int] = (0,)) -> str:
    """Returns what the command prints, and copies it to the section's log."""
    words = [str(word) for word in command]
    environment = {**os.environ, **({"OMP_NUM_THREADS": str(threads)} if threads else {})}
    print("$", shlex.join(words), flush=True)
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, env=environment, check=False)
    print(done.stdout, flush=True)
    if done.returncode not in codes:
        raise RuntimeError(f"exit {done.returncode} from {shlex.join(words)}")
    return done.stdout
