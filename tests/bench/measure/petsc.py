"""Runs petsc_peer.py with a real or a complex build of PETSc."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from .commands import SCRIPTS, call

VARIABLES = {"real": "PETSC_DIR", "complex": "PETSC_COMPLEX_DIR"}


def build_of(scalars: str) -> str:
    """The folder that the environment names, or else Debian's. Empty if there is neither."""
    debians = max(map(str, Path("/usr/lib/petscdir").glob(f"*/*-{scalars}")), default="")
    return os.environ.get(VARIABLES[scalars], debians)


def command(*words: object, scalars: str = "real") -> list[object]:
    build = build_of(scalars)
    modules = f"{build}/lib/python3/dist-packages:{build}/lib:{os.environ.get('PYTHONPATH', '')}"
    variables = [f"PETSC_DIR={build}", f"PYTHONPATH={modules}"]
    return ["env", *variables, sys.executable, SCRIPTS / "petsc_peer.py", *words]


def report(*words: object, scalars: str = "real") -> Any:
    return json.loads(call(*command(*words, scalars=scalars), threads=1))
