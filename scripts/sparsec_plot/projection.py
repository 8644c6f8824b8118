"""Projects particles onto pixels, and smooths each by as much as its neighbours are sparse.

The cost is one pass over the particles and a few Fourier transforms, whatever their number. Mass is
conserved, but for what is smoothed over the frame's edge in either direction.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np

from .framing import Frame, across

PIXELS = 560
BORDER = 40  # pixels beyond each edge, whose particles may still shine into the frame
SIDE = PIXELS + 2 * BORDER

WIDTHS = tuple(0.7 * 2 ** (level / 2) for level in range(9))  # of the Gaussians, in pixels
NEIGHBOURS = 40  # within two widths; more would trade detail for less noise
POINT_MASS = 1000  # times the usual mass: a star among planetesimals, which is left as a point


def deposit(
    chunks: Iterable[tuple[np.ndarray, np.ndarray]], frame: Frame
) -> tuple[np.ndarray, np.ndarray]:
    """The count and the mass of the particles in each pixel, by row from the bottom."""
    counts, masses = np.zeros(SIDE**2), np.zeros(SIDE**2)
    for positions, weights in chunks:
        column, row = (
            (positions[:, axis] - middle) * (PIXELS / frame.width) + SIDE / 2
            for axis, middle in zip(across(frame.axis), frame.centre, strict=True)
        )
        inside = (column >= 0) & (column < SIDE) & (row >= 0) & (row < SIDE)
        pixels = row[inside].astype(np.intp) * SIDE + column[inside].astype(np.intp)
        counts += np.bincount(pixels, minlength=SIDE**2)
        masses += np.bincount(pixels, weights[inside], minlength=SIDE**2)
    return counts.reshape(SIDE, SIDE), masses.reshape(SIDE, SIDE)


def smoothing_levels(counts: np.ndarray) -> np.ndarray:
    """For each pixel with particles, the first of WIDTHS that reaches enough neighbours."""
    sums = np.pad(counts.cumsum(axis=0).cumsum(axis=1), (1, 0))
    places = np.array(np.nonzero(counts))
    levels = np.full(counts.shape, -1)
    levels[counts > 0] = 0
    for width in WIDTHS[:-1]:
        reach = round(2 * width)
        bottom, left = np.maximum(places - reach, 0)
        top, right = np.minimum(places + reach + 1, SIDE)
        near = sums[top, right] - sums[top, left] - sums[bottom, right] + sums[bottom, left]
        places = places[:, near < NEIGHBOURS]
        levels[tuple(places)] += 1
    return levels


@cache
def gaussian_spectrum(width: float) -> np.ndarray:
    kernel = np.exp(-0.5 * (np.fft.fftfreq(SIDE, 1 / SIDE) / width) ** 2)
    kernel /= kernel.sum()
    return np.outer(np.fft.fft(kernel).real, np.fft.rfft(kernel).real)


def surface_density(
    chunks: Iterable[tuple[np.ndarray, np.ndarray]], frame: Frame, by_count: bool = False
) -> np.ndarray:
    """Mass, or particles, per area."""
    counts, masses = deposit(chunks, frame)
    weights = counts if by_count else masses
    levels = smoothing_levels(counts)
    if weights.any():
        usual = np.median(weights[weights > 0] / counts[weights > 0])
        levels[weights > POINT_MASS * usual * counts] = 0
    spectrum = np.zeros((SIDE, SIDE // 2 + 1), complex)
    for level, width in enumerate(WIDTHS):
        if np.any(chosen := levels == level):
            spectrum += np.fft.rfft2(weights * chosen) * gaussian_spectrum(width)
    smooth = np.fft.irfft2(spectrum)[BORDER:-BORDER, BORDER:-BORDER]
    return np.maximum(smooth, 0) / (frame.width / PIXELS) ** 2


def lone_peak(frame: Frame) -> float:
    """The density at the middle of a particle of unit mass that has no neighbours."""
    return float(1 / (2 * np.pi * (WIDTHS[-1] * frame.width / PIXELS) ** 2))
