"""Fixed and individual steps on a million-particle Hernquist sphere, at equal energy error."""

import itertools
import math
from typing import Any, NamedTuple

from .cells import Rows, error, figure, whole
from .lab import Lab, Settings
from .results import Results
from .section import Records, Section

SPHERE = '[particles]\nmodel = "hernquist"\ngroup = "galaxy"\n'
HOLE = '[[potential]]\nmodel = "plummer"\nmass = 0.01\nscale_radius = 1e-3\ngroup = "galaxy"\n'


class Case(NamedTuple):
    system: str
    softening: float
    longest: float  # step; a run takes eight
    levels: range  # the fixed steps, as halvings of that
    etas: list[float]


CASES = {
    "softening 0.01": Case(SPHERE, 1e-2, 1 / 4, range(1, 7), [0.16, 0.01]),
    "softening 0.001": Case(SPHERE, 1e-3, 1 / 4, range(3, 9), [0.64, 0.02]),
    "the same with a black hole": Case(
        SPHERE + HOLE, 1e-3, 1 / 16, range(4, 10), [0.64, 0.16, 0.02]
    ),
}


def run(lab: Lab, case: Case, steps: Settings) -> dict[str, Any]:
    settings = {
        "particles.count": lab.size(1_000_000, 300),
        "gravity.softening": case.softening,
        "time.end": 8 * case.longest,
    }
    with lab.running(case.system, {**settings, **steps}) as done:
        return {
            "seconds": done.summary["seconds"]["force"],
            "error": done.greatest_energy_error(),  # at multiples of the longest step
            "forces": done.summary["force_evaluations"],
        }


def compare(lab: Lab) -> Records:
    for title, case in CASES.items():
        errors = []
        for eta in case.etas:
            result = run(
                lab, case, {"time.dt": case.longest, "time.adaptive": "true", "time.eta": eta}
            )
            errors.append(result["error"])
            yield f"steps/{title}/{eta}", result
        # Each level costs as much as all before it, so they end once they have passed those errors.
        fixed = []
        for level in case.levels:
            steps = {"time.dt": case.longest / 2**level, "output.diagnostics_steps": 2**level}
            fixed.append(run(lab, case, steps))
            if fixed[-1]["error"] <= min(errors):
                break
        yield f"steps/{title}/fixed", {"runs": fixed}


def seconds_at(target: float, fixed: list[dict[str, float]]) -> float:
    """Of the longest fixed step that reaches this error, interpolated in logarithms."""
    for coarse, fine in itertools.pairwise(fixed):
        if fine["error"] <= target < coarse["error"]:
            share = math.log(coarse["error"] / target) / math.log(coarse["error"] / fine["error"])
            return coarse["seconds"] * math.pow(fine["seconds"] / coarse["seconds"], share)
    return math.nan


def table(r: Results) -> Rows:
    rows = [[r.card, "`eta`", "Energy error", "Forces per particle", "Time, s", "Gain"]]
    for title, case in CASES.items():
        fixed = r.gpu.value(f"steps/{title}/fixed", "runs", [])
        for eta in case.etas:
            miss, forces, seconds = (
                r.gpu(f"steps/{title}/{eta}", field) for field in ("error", "forces", "seconds")
            )
            gain = seconds_at(miss, fixed) / seconds
            cells = [str(eta), error(miss), whole(forces), figure(seconds, 2), figure(gain, 2)]
            rows.append([title if eta == case.etas[0] else "", *cells])
    return rows


SECTIONS = [Section("steps", "gpu", 80, compare)]
TABLES = {"steps": table}
