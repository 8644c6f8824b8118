#!/usr/bin/env python3
"""Checks that the time and the memory of every reader and writer grow in step with the file.

Usage: file_scaling.py [--program path/to/sparsec] [--rows 200000] [--only WORD]

Each format is written with `sparsec convert` and read with `sparsec info`, on one thread, at some
number of rows or particles and at ten times that. What the same command costs for a tiny file is
taken off, so that starting MPI does not hide any growth. A writer's figures include reading its
source, which is HDF5. It fails if anything grows over twentyfold. It needs GNU time.
"""

import argparse
import os
import struct
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

TINY = 100
MOST_GROWTH = 20
# Below these, a difference from the tiny file is noise.
LEAST_SECONDS = 0.02
LEAST_MEGABYTES = 4.0


@dataclass
class Cost:
    seconds: float  # of the CPU
    megabytes: float  # resident, at the peak


def save_matrix(path: Path, rows: int) -> None:
    """Five entries to a row, and a column to spare so that `info` only reads it."""
    with h5py.File(path, "w") as file:
        file["indptr"] = 5 * np.arange(rows + 1)
        file["indices"] = ((np.arange(rows)[:, None] + [0, 1, 2, 10, 20]) % rows).ravel()
        file["data"] = np.random.default_rng(1).standard_normal(5 * rows)
        file.attrs["shape"] = rows, rows + 1


def save_vectors(path: Path, rows: int) -> None:
    with h5py.File(path, "w") as file:
        file["x"] = np.random.default_rng(1).standard_normal((rows, 3))


def save_particles(path: Path, count: int) -> None:
    """With ids in no order, so that they must be sorted."""
    random = np.random.default_rng(1)
    with h5py.File(path, "w") as file:
        for name in ("Coordinates", "Velocities"):
            file[f"PartType1/{name}"] = random.standard_normal((count, 3))
        file["PartType1/Masses"] = random.random(count)
        file["PartType1/ParticleIDs"] = random.permutation(count)


def save_gadget(path: Path, count: int) -> None:
    random = np.random.default_rng(1)
    header = struct.pack("<6I6d184x", 0, count, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0)
    vectors = random.standard_normal((count, 3)).astype("<f4").tobytes()
    ids = random.permutation(count).astype("<u4").tobytes()
    with path.open("wb") as file:
        for record in (header, vectors, vectors, ids):
            marker = struct.pack("<I", len(record))
            file.write(marker + record + marker)


def save_archive(path: Path, rows: int) -> None:
    member = path.with_name("member.mtx")
    entries = "".join(f"{k} {k} {1 / k}\n" for k in range(1, 5 * rows + 1))
    size = f"{5 * rows} {5 * rows + 1} {5 * rows}\n"
    member.write_text("%%MatrixMarket matrix coordinate real general\n" + size + entries)
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        archive.add(member, "a/a.mtx")


def save_one_line(path: Path, rows: int) -> None:
    np.random.default_rng(1).standard_normal(3 * rows).tofile(path, sep=" ")


def save_many_right_hand_sides(path: Path, count: int) -> None:
    header = "title\n9 1 1 1 6\nRUA 1 1 1\n(2I2) (2I2) (2F4.1) (20F4.1)\n"
    cards = (" 2.5" * 20 + "\n") * (count // 4)
    path.write_text(header + f"F {20 * (count // 4)}\n 1 2\n 1\n 1.0\n" + cards)


Save = Callable[[Path, int], None]

# A source, and the names under which sparsec writes it.
SOURCES: dict[str, tuple[Save, list[str]]] = {
    "matrix": (save_matrix, ["A.mtx", "A.mtx.gz", "A.rb", "A.petsc", "A.h5"]),
    "vectors": (save_vectors, ["x.mtx", "x.txt", "x.petsc", "x.h5"]),
    "particles": (save_particles, ["p.hdf5", "p.tipsy", "p.txt", "p.csv"]),
    "GADGET binary": (save_gadget, []),
    "tar.gz": (save_archive, []),
    "vector on one line": (save_one_line, []),
    "Harwell-Boeing, many right-hand sides": (save_many_right_hand_sides, []),
}


def cost_of(*command: str | Path) -> Cost:
    """Through GNU time, since a child of this process would inherit its peak of memory."""
    done = subprocess.run(
        ["time", "--format", "%U %S %M", *command],
        env={**os.environ, "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        sys.exit(done.stderr)
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return Cost(user + system, kilobytes / 1024)


def costs_at(program: Path, kind: str, size: int) -> dict[str, Cost]:
    save, names = SOURCES[kind]
    costs = {}
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "source")
        save(source, size)
        if not names:
            costs[f"read {kind}"] = cost_of(program, "info", source)
        for name in names:
            copy = Path(folder, name)
            costs[f"write {kind}, {name}"] = cost_of(program, "convert", source, copy)
            costs[f"read {kind}, {name}"] = cost_of(program, "info", copy)
            copy.unlink()
    return costs


@dataclass
class Growth:
    """The costs at two sizes, net of a tiny file's."""

    name: str
    small: Cost
    large: Cost


def growths(program: Path, rows: int, only: str = "") -> Iterator[Growth]:
    for kind in (kind for kind in SOURCES if only in kind):
        tiny, *others = (costs_at(program, kind, size) for size in (TINY, rows, 10 * rows))
        for name, base in tiny.items():
            small, large = (
                Cost(costs[name].seconds - base.seconds, costs[name].megabytes - base.megabytes)
                for costs in others
            )
            yield Growth(name, small, large)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/sparsec"))
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--only", default="", help="a word in the names of the sources to try")
    options = parser.parse_args()

    print("| | CPU s at n | at 10 n | growth | MiB at n | at 10 n | growth |")
    print("|---|---|---|---|---|---|---|")
    too_steep = []
    for growth in growths(options.program, options.rows, options.only):
        small, large = growth.small, growth.large
        in_time = large.seconds / max(small.seconds, LEAST_SECONDS)
        in_memory = large.megabytes / max(small.megabytes, LEAST_MEGABYTES)
        print(
            f"| {growth.name} | {small.seconds:.2f} | {large.seconds:.2f} | {in_time:.1f} "
            f"| {small.megabytes:.0f} | {large.megabytes:.0f} | {in_memory:.1f} |",
            flush=True,
        )
        if max(in_time, in_memory) > MOST_GROWTH:
            too_steep.append(growth.name)
    if too_steep:
        sys.exit(f"these grow too fast: {'; '.join(too_steep)}")


if __name__ == "__main__":
    main()
