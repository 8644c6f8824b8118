"""What an output folder says of its run, which may be going on while it is read."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np

from .text import complain

Item = TypeVar("Item")


class InputError(Exception):
    """A folder or an option is wrong."""


def open_hdf5(path: Path) -> h5py.File:
    # A file gets its name only once it is whole, and many cluster file systems have no locks.
    return h5py.File(path, "r", locking=False)


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most so many items, evenly spaced. The last is always among them."""
    if len(items) <= most:
        return list(items)
    return [items[round(at)] for at in np.linspace(len(items) - 1, 0, most)[::-1]]


@dataclass(frozen=True)
class Moment:
    """A snapshot or a state file."""

    path: Path
    number: int
    time: float


@dataclass(eq=False)
class Run:
    folder: Path
    name: str
    index: int  # among the runs of a comparison, which gives it one colour throughout
    summary: dict[str, Any]
    notes: list[str] = field(default_factory=list)

    @property
    def settings(self) -> dict[str, str]:
        """Each as TOML text."""
        return dict(self.summary["settings"])

    def setting(self, key: str) -> Any:
        """A number, a string or a list of them, which JSON writes as TOML does; or None."""
        return json.loads(self.settings.get(key, "null"))

    @property
    def is_nbody(self) -> bool:
        return "particles" in self.summary

    @property
    def is_time_stepped(self) -> bool:
        return not self.is_nbody and "time.dt" in self.settings

    @property
    def has_external_fields(self) -> bool:
        return "self_energy_error" in self.summary

    def note(self, message: str) -> None:
        """Tells the user, now and in the report, of something that is left out."""
        self.notes.append(message)
        complain("note", f"{self.name}: {message}")

    @cached_property
    def diagnostics(self) -> dict[str, np.ndarray]:
        """The columns by name, or none before the first row."""
        try:
            text = (self.folder / "diagnostics.csv").read_text("utf-8", errors="replace")
            # What follows the last line end is a row that is still being written.
            lines = text.split("\n")[:-1]
            if len(lines) < 2:
                return {}
            columns = np.loadtxt(lines[1:], delimiter=",", ndmin=2).T
            return dict(zip(lines[0].split(","), columns, strict=True))
        except (OSError, ValueError) as error:
            self.note(f"diagnostics.csv cannot be read: {error}")
            return {}

    @cached_property
    def moments(self) -> list[Moment]:
        stem, holder, key = ("snapshot", "Header", "Time")
        if not self.is_nbody:
            stem, holder, key = ("state", "/", "time")
        contents = {}
        for path in self.folder.iterdir():
            if not (match := re.fullmatch(rf"{stem}_(\d+)\.hdf5", path.name)):
                continue
            try:
                with open_hdf5(path) as file:
                    contents[Moment(path, int(match[1]), float(file[holder].attrs[key]))] = set(
                        file
                    )
            except (OSError, KeyError, RuntimeError):
                self.note(f"{path.name} cannot be read, and is left out")
        moments = sorted(contents, key=lambda moment: moment.number)
        # A resume may have changed output.types.
        alike = [moment for moment in moments if contents[moment] >= contents[moments[-1]]]
        if len(alike) < len(moments):
            self.note("snapshots that lack a type which the last one has are left out")
        return alike

    def moments_among(self, numbers: list[range] | None) -> list[Moment]:
        if numbers is None or not self.moments:
            return self.moments
        chosen = [m for m in self.moments if any(m.number in span for span in numbers)]
        if not chosen:
            first, last = self.moments[0].number, self.moments[-1].number
            raise InputError(
                f"--frames names no file of {self.folder}, which has {first} to {last}"
            )
        return chosen


def read_summary(folder: Path) -> dict[str, Any]:
    path = folder / "summary.json"
    if not os.path.isdir(folder):
        what = "is a file" if os.path.exists(folder) else "does not exist"
        raise InputError(f"{folder} {what}; name the output folder of a run")
    try:
        summary = json.loads(path.read_bytes())
    except FileNotFoundError:
        inner = sorted(folder.glob("*/summary.json"))
        advice = f"did you mean {inner[0].parent}?" if inner else "has the run started?"
        raise InputError(f"{folder} holds no run, as it has no summary.json; {advice}") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    fields = {"status": str, "settings": dict, "seconds": dict}
    if not isinstance(summary, dict) or not all(
        isinstance(summary.get(key), kind) for key, kind in fields.items()
    ):
        raise InputError(f"{path} was not written by sparsec")
    return summary


def load_runs(folders: Sequence[Path]) -> list[Run]:
    """Each is named by as much of the end of its path as tells it from the others."""
    paths = [Path(os.path.abspath(folder)) for folder in folders]
    for depth in range(1, max(len(path.parts) for path in paths) + 1):
        names = [str(Path(*path.parts[-depth:])) for path in paths]
        if len(set(names)) == len(set(paths)):
            break
    return [Run(folder, names[k], k, read_summary(folder)) for k, folder in enumerate(folders)]
