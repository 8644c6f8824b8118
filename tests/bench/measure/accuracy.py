"""The tree's error at the default accuracy, on every particle of awkward systems."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np

from .cells import Rows, error, greatest
from .lab import Lab
from .results import Results
from .section import Records, Section

RANKS = (1, 2, 3, 8)
WORKERS = ("cpu", "gpu")
GALAXIES = "the two galaxies of GADGET-2's example"
MIXED = "softenings of 0.4 and 0.1, mixed"
SOFTENINGS = {MIXED: "{1 = 0.4, 2 = 0.1}", GALAXIES: "0.4"}
ONE_EVALUATION = '[time]\ndt = 1\nend = 0\n[output]\nfields = ["acceleration"]\n'
CHECKED = 32  # particles, on which NumPy checks the reference


def systems(count: int, data: Path) -> dict[str, list[dict[str, object]]]:
    half = {"model": "plummer", "count": count // 2, "mass": 0.5}
    return {
        "Plummer sphere": [{"model": "plummer", "count": count}],
        "Hernquist sphere": [{"model": "hernquist", "count": count}],
        "exponential disk, 0.01 scale lengths thick": [
            {"model": "disk", "count": count, "scale_radius": 1, "scale_height": 0.01}
        ],
        "two clumps, 10⁵ radii apart": [half, {**half, "position": [1e5, 0, 0]}],
        "ten bodies with half the mass": [{**half, "count": count - 10}, {**half, "count": 10}],
        MIXED: [half, {**half, "type": 2}],
        GALAXIES: [{"file": str(data / "particles/galaxy_littleendian.dat")}],
    }


def read(snapshot: Path, field: str) -> Any:
    with h5py.File(snapshot) as file:
        return np.concatenate([file[kind][field][...] for kind in file if "PartType" in kind])


def check_reference(snapshot: Path) -> None:
    x, m, a = (read(snapshot, field) for field in ("Coordinates", "Masses", "Acceleration"))
    with h5py.File(snapshot) as file:
        header = file["Header"].attrs
        softening = np.repeat(header["SofteningByType"], header["NumPart_ThisFile"])
    for i in np.random.default_rng(1).choice(len(m), CHECKED):
        d = x - x[i]
        exact = m / ((d * d).sum(axis=1) + np.maximum(softening, softening[i]) ** 2) ** 1.5 @ d
        if np.linalg.norm(a[i] - exact) > 1e-8 * np.linalg.norm(exact):
            raise RuntimeError(f"the direct sum gives {a[i]}, and NumPy {exact}")


def errors(found: Any, exact: Any) -> dict[str, float]:
    misses, sizes = np.linalg.norm(found - exact, axis=1), np.linalg.norm(exact, axis=1)
    return {
        "p99": float(np.percentile(misses / sizes, 99)),
        "worst": float(np.max(misses / np.maximum(sizes, np.median(sizes)))),
    }


def measure(lab: Lab, worker: str) -> Records:
    for title, parts in systems(lab.size(200_000, 2000), lab.data).items():
        rest = f"[gravity]\nG = 1\nsoftening = {SOFTENINGS.get(title, 0.001)}\n{ONE_EVALUATION}"
        config = "".join(
            f"[[particles]]\nname = 'part{k}'\n"
            + "".join(f"{a} = {b!r}\n" for a, b in part.items())
            for k, part in enumerate(parts)
        )
        with lab.running(config + rest, {"gravity.method": "direct"}) as reference:
            snapshot = reference.last_snapshot()
            check_reference(snapshot)
            exact = read(snapshot, "Acceleration")
            device = "cpu" if worker == "cpu" else lab.device
            settings = {"particles.file": snapshot, "gravity.method": "tree", "run.device": device}
            for ranks in RANKS:
                with lab.running(rest, settings, ranks) as run:
                    found = read(run.last_snapshot(), "Acceleration")
                yield f"accuracy/{title}/{worker}/{ranks}", errors(found, exact)


def table(r: Results) -> Rows:
    def largest(title: str, field: str) -> str:
        keys = (f"accuracy/{title}/{worker}/{ranks}" for worker in WORKERS for ranks in RANKS)
        return error(greatest(r.gpu(key, field) for key in keys))

    return [["System", "99th percentile", "Worst"]] + [
        [title, largest(title, "p99"), largest(title, "worst")] for title in systems(0, Path())
    ]


NEEDS = ("SPARSEC_TEST_DATA",)
SECTIONS = [
    Section("accuracy", "gpu", 120, lambda lab: measure(lab, "gpu"), "untimed", NEEDS),
    Section("accuracy-cpu", "gpu", 70, lambda lab: measure(lab, "cpu"), "untimed", NEEDS),
]
TABLES = {"accuracy": table}
