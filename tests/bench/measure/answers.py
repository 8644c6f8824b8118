"""Problems whose answers are known."""

import math
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from .cells import Rows, error, figure, greatest, percent, span
from .lab import CONFIGS, Lab
from .results import Results
from .section import Records, Section

# A half-mass radius of 1 makes the dynamical time sqrt(r^3 / G M) 1; in the galaxy it is shorter.
UNIT = {"half_mass_radius": 1}
LONE_MODELS: dict[str, dict[str, object]] = {
    "plummer": {"model": "plummer", **UNIT},
    "hernquist": {"model": "hernquist", **UNIT},
    "king3": {"model": "king", "w0": 3, **UNIT},
    "king9": {"model": "king", "w0": 9, **UNIT},
    "lone_disk": {"model": "disk", "toomre_q": 2, **UNIT},
}
GALAXY: dict[str, dict[str, object]] = {
    "disk": {"model": "disk", **UNIT},
    "bulge": {"model": "hernquist", "mass": 0.3, "scale_radius": 0.2, "cutoff": 20},
    "halo": {"model": "hernquist", "mass": 10, "scale_radius": 4, "cutoff": 5},
}
TEN_TIMES = """
[gravity]
softening = 0.02
[time]
dt = 0.0078125
end = 10
[output]
diagnostics_steps = 32
"""
COLLISION = """
[units]
system = "galactic"
[gravity]
kernel = "spline"
softening = {1 = 1.0, 2 = 0.4}
[time]
adaptive = true
dt = "20 Myr"
"""
CLUSTER = """
[particles]
name = "cluster"
model = "plummer"
[gravity]
softening = 5e-4
[time]
integrator = "hermite"
eta = 0.01
dt = 0.125
[output]
lagrangian_fractions = [0.01, 0.5]
"""
SEEDS = range(1, 7)


def greatest_change(radii: Any) -> float:
    return float(np.abs(radii / radii[0] - 1).max())


def equilibrium(lab: Lab) -> Records:
    for parts in [*({name: keys} for name, keys in LONE_MODELS.items()), GALAXY]:
        lines = []
        for name, keys in parts.items():
            table = {"name": name, "group": "all", "count": lab.size(200_000, 200), **keys}
            lines += ["[[particles]]", *(f"{key} = {value!r}" for key, value in table.items())]
        with lab.running("\n".join([*lines, TEN_TIMES]), {}) as run:
            rows = run.diagnostics()
        for name in parts:
            changes = {f"r{s}": greatest_change(rows[f"{name}_r{s}"]) for s in (10, 50, 90)}
            yield f"equilibrium/{name}", changes


def sphere(lab: Lab) -> Records:
    config = f"[particles]\nname = 'sphere'\nmodel = 'plummer'\n{TEN_TIMES}"
    with lab.running(config, {"particles.count": lab.size(100_000, 200)}) as run:
        change = greatest_change(run.diagnostics()["sphere_r50"])
        yield "sphere", {"r50": change, "energy": run.greatest_energy_error()}


def collision(lab: Lab) -> Records:
    file = lab.data / "particles/galaxy_littleendian.dat"
    settings = {"particles.file": file, "time.end": lab.size("3 Gyr", "20 Myr")}
    with lab.running(COLLISION, settings) as run:
        yield "collision", {"energy": run.greatest_energy_error()}


def on_the_gpu(lab: Lab) -> Records:
    """In turn, since each would slow the others' many short steps."""
    for problem in (sphere, equilibrium, collision):
        yield from problem(lab)


def orbits(lab: Lab) -> Records:
    import compare_planets  # which needs REBOUND

    with lab.running(CONFIGS / "outer-planets.toml", {}) as run:
        misses = [miss for _, miss in compare_planets.beside_ias15(run.folder)]
    yield "planets", {"miss": max(misses)}

    eccentricity = 0.99  # of two equal masses at apocentre, with a period of 2 pi
    x, v = (1 + eccentricity) / 2, math.sqrt((1 - eccentricity) / (1 + eccentricity)) / 2
    config = f"[time]\nintegrator = 'hermite'\neta = 5e-4\ndt = 0.5\nend = {200 * math.pi}\n"
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "binary.txt")
        table.write_text(f"0.5 {x} 0 0 {v}\n0.5 {-x} 0 0 {-v}\n")
        with lab.running(config, {"particles.file": table}) as run:
            yield "binary", {"energy": run.greatest_energy_error()}


def collapse(lab: Lab) -> Records:
    count, end = lab.size((1024, 450), (200, 6))
    window = 40  # rows, or five time units
    for seed in SEEDS:
        settings = {"particles.count": count, "particles.seed": seed, "time.end": end}
        with lab.running(CLUSTER, settings) as run:
            rows = run.diagnostics()
        least = np.convolve(rows["cluster_r1"], np.ones(window), "valid").argmin() + window // 2
        relaxation = 0.138 * count * rows["cluster_r50"][0] ** 1.5 / math.log(0.11 * count)
        time, energy = rows["time"][least] / relaxation, abs(rows["energy_error"][least])
        yield f"collapse/{seed}", {"time": time, "energy": energy}


def answers(r: Results) -> Rows:
    def strays(names: dict[str, Any]) -> str:
        changes = (r.gpu(f"equilibrium/{name}", f"r{s}") for name in names for s in (10, 50, 90))
        return percent(greatest(changes))

    return [
        ["Problem", "Reference", "sparsec"],
        [
            "the outer planets after 1,000 years",
            "IAS15 in REBOUND",
            f"within {error(r.small('planets', 'miss'))} au",
        ],
        [
            "e = 0.99 for 100 periods, `eta` = 5e-4",
            "constant energy",
            f"within {error(r.small('binary', 'energy'))}",
        ],
        [
            "a Plummer sphere of 100,000 for 10 time units, softened by 0.02, with dt = 1/128",
            "constant half-mass radius and energy",
            f"within {percent(r.gpu('sphere', 'r50'), 1)} and {error(r.gpu('sphere', 'energy'))}",
        ],
        [
            "Lagrangian radii of each model for 10 dynamical times, 200,000 particles a part",
            "constant",
            f"within {strays(LONE_MODELS)} alone, and {strays(GALAXY)} in a galaxy",
        ],
        [
            "GADGET-2's galaxy collision for 3 Gyr, as in the "
            "[tutorial](tutorial.md#your-own-initial-conditions)",
            "constant energy",
            f"within {error(r.gpu('collision', 'energy'))}",
        ],
    ]


def collapse_times(r: Results) -> Rows:
    times = [r.small(f"collapse/{seed}", "time") for seed in SEEDS]
    energy = greatest(r.small(f"collapse/{seed}", "energy") for seed in SEEDS)
    return [
        ["Core collapse", "Reference", "Six samples", "Their mean", "Energy error there"],
        ["in half-mass relaxation times", "15 to 20", span(times)]
        + [figure(sum(times) / len(times)), f"within {error(energy, 1)}"],
    ]


SECTIONS = [
    Section("answers", "gpu", 90, on_the_gpu, "untimed", ("SPARSEC_TEST_DATA",)),
    Section("orbits", "small", 4, orbits, "untimed", ("rebound",)),
    Section("collapse", "small", 2000, collapse, "long"),
]
TABLES = {"answers": answers, "collapse": collapse_times}
