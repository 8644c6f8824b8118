"""Reading particles in bounded memory: in chunks, or as an even sample."""

import bisect
import math
from collections.abc import Iterator
from dataclasses import dataclass

import h5py
import numpy as np

from .run import InputError, Moment, Run, open_hdf5

CHUNK = 1 << 19
SAMPLE = 1 << 16


@dataclass(frozen=True)
class Species:
    """The particles of one type within one part. A snapshot has them in a row, sorted by id."""

    part: str
    type: int
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start

    def read(self, file: h5py.File, name: str, rows: slice) -> np.ndarray:
        within = range(self.start, self.stop)[rows]
        data = file[f"PartType{self.type}/{name}"]
        return np.asarray(data[within.start : within.stop : within.step], dtype=float)


@dataclass(frozen=True)
class Sample:
    """Particles that each stand for `stride` of a snapshot's, and have the mass of as many."""

    positions: np.ndarray
    velocities: np.ndarray
    masses: np.ndarray
    stride: np.ndarray
    ids: np.ndarray


def species_of(run: Run) -> list[Species]:
    """Those of the last snapshot, which the others hold too."""
    if not run.moments:
        return []
    found = []
    with open_hdf5(run.moments[-1].path) as file:
        for part in run.summary["parts"]:
            for kind in range(6):
                ids = file.get(f"PartType{kind}/ParticleIDs", [])
                start = bisect.bisect_left(ids, part["first_id"], key=int)
                stop = bisect.bisect_right(ids, part["last_id"], key=int)
                found.append(Species(part["name"], kind, start, stop))
    return [species for species in found if len(species) > 0]


def select(run: Run, types: list[int] | None, parts: list[str] | None) -> list[Species]:
    present = species_of(run)
    chosen = [
        species
        for species in present
        if (not types or species.type in types) and (not parts or species.part in parts)
    ]
    is_misspelt = not set(parts or []) <= {species.part for species in present}
    if present and (is_misspelt or not chosen):
        held = ", ".join(f"{s.part or 'an unnamed part'} of type {s.type}" for s in present)
        raise InputError(f"--types or --parts names what {run.folder} lacks; it has {held}")
    return chosen


def count_of(selection: list[Species]) -> int:
    return sum(map(len, selection))


def chunks(moment: Moment, selection: list[Species]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Positions and masses."""
    with open_hdf5(moment.path) as file:
        for species in selection:
            for start in range(0, len(species), CHUNK):
                rows = slice(start, start + CHUNK)
                yield species.read(file, "Coordinates", rows), species.read(file, "Masses", rows)


def sample(moment: Moment, selection: list[Species], most: int = SAMPLE) -> Sample:
    """At most so many of each species, and all of a smaller one."""
    pieces = []
    with open_hdf5(moment.path) as file:
        for species in selection:
            rows = slice(0, None, math.ceil(len(species) / most))
            positions, velocities, masses = (
                species.read(file, name, rows) for name in ("Coordinates", "Velocities", "Masses")
            )
            stride = np.full(len(masses), len(species) / len(masses))
            ids = file[f"PartType{species.type}/ParticleIDs"][
                species.start : species.stop : rows.step
            ]
            pieces.append((positions, velocities, masses * stride, stride, ids))
    return Sample(*map(np.concatenate, zip(*pieces, strict=True)))
