"""How a run's numbers are labelled, and scaled to units that people use."""

import math
from dataclasses import dataclass

from .run import Run, open_hdf5

PARSEC = 3.0856775814913673e18
YEAR = 365.25 * 86400

# In centimetres, seconds and grams, rising.
LENGTHS = {
    "cm": 1.0,
    "m": 1e2,
    "km": 1e5,
    "au": 1.495978707e13,
    "pc": PARSEC,
    "kpc": 1e3 * PARSEC,
    "Mpc": 1e6 * PARSEC,
}
TIMES = {"s": 1.0, "h": 3600.0, "day": 86400.0, "yr": YEAR, "Myr": 1e6 * YEAR, "Gyr": 1e9 * YEAR}
SOLAR_MASS = 1.32712440018e26 / 6.6743e-8


@dataclass(frozen=True)
class Unit:
    """A number of the run, times `factor`, is so many of `name`."""

    name: str = ""
    factor: float = 1.0

    def label(self, quantity: str) -> str:
        return f"{quantity} [{self.name}]" if self.name else quantity

    def format(self, value: float) -> str:
        return f"{value * self.factor:.6g} {self.name}".rstrip()


@dataclass(frozen=True)
class Units:
    """Lengths are never scaled, so that the axes agree with --width and with the config."""

    length: Unit = Unit()
    time: Unit = Unit()
    surface_density: Unit = Unit()
    number_density: Unit = Unit()


def largest_within(size: float, units: dict[str, float]) -> str:
    fitting = [name for name, unit in units.items() if unit <= size * 1.001]
    return fitting[-1] if fitting else next(iter(units))


def units_of(run: Run) -> Units:
    """Plain numbers, unless the run's snapshots store units."""
    if not run.is_nbody or not run.moments:
        return Units()
    with open_hdf5(run.moments[0].path) as file:
        if "Units" not in file:
            return Units()
        names = ("UnitLength_in_cm", "UnitTime_in_s", "UnitMass_in_g")
        length, time, mass = (float(file["Units"].attrs[name]) for name in names)

    base = largest_within(length, LENGTHS)
    multiple = length / LENGTHS[base]
    is_plain = math.isclose(multiple, 1, rel_tol=1e-3)
    latest = time * max(abs(run.setting("time.end")), abs(run.moments[0].time))
    clock = largest_within(latest / 3, TIMES) if latest else largest_within(time, TIMES)
    weight, grams = ("M☉", SOLAR_MASS) if mass > 1e-10 * SOLAR_MASS else ("kg", 1e3)
    return Units(
        Unit(base if is_plain else f"{multiple:.4g} {base}"),
        Unit(clock, time / TIMES[clock]),
        Unit(f"{weight} / {base}²", mass / grams / multiple**2),
        Unit(f"1 / {base}²", 1 / multiple**2),
    )


def common_clock(runs: list[Run]) -> list[Unit]:
    """For each run, its factor to one unit of time; or to none, unless all have units."""
    clocks = [units_of(run).time for run in runs]
    if not all(clock.name for clock in clocks):
        return [Unit()] * len(runs)
    name = clocks[0].name
    return [Unit(name, clock.factor * TIMES[clock.name] / TIMES[name]) for clock in clocks]
