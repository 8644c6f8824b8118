"""Numbers as the page writes them. One that was not measured is NaN, and reads n/a."""

import math
from collections.abc import Iterable

import numpy as np

Rows = list[list[str]]  # the header first


def figure(value: float, digits: int = 3) -> str:
    """To so many significant digits, though never rounded before the point."""
    if not math.isfinite(value):
        return "n/a"
    rounded = float(f"{value:.{digits}g}")
    places = digits - 1 - math.floor(math.log10(abs(rounded))) if rounded else 0
    return f"{value:,.{max(places, 0)}f}"


def whole(value: float) -> str:
    return figure(round(value, 0), 1)


def error(value: float, digits: int = 2) -> str:
    if not math.isfinite(value) or value == 0:
        return figure(value)
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{mantissa}e{int(exponent)}" if int(exponent) else mantissa


def percent(share: float, digits: int = 2) -> str:
    return f"{figure(100 * share, digits)}%" if math.isfinite(share) else "n/a"


def greatest(values: Iterable[float]) -> float:
    """Unlike max, it does not pass over a gap."""
    return float(np.max(list(values)))


def span(values: Iterable[float], digits: int = 3) -> str:
    array = np.array(list(values) or [math.nan])
    least, most = figure(array.min(), digits), figure(array.max(), digits)
    return least if least == most else f"{least} to {most}"


def power_of_two(exponent: int) -> str:
    return "2" + str(exponent).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
