"""The large systems on which multigrid is compared, built with SciPy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp


@dataclass
class Problem:
    matrix: Any
    coordinates: Any = None  # of an elastic body's nodes


def line(side: int, *weights: float) -> Any:
    return sp.diags(weights, [-1, 0, 1], shape=(side, side), format="csr")


def product(z: Any, y: Any, x: Any) -> Any:
    return sp.kron(z, sp.kron(y, x, "csr"), "csr")


def diffusion(side: int, along_x: float = 1) -> Problem:
    second, same = line(side, -1, 2, -1), sp.identity(side)
    return Problem(
        along_x * product(same, same, second)
        + product(same, second, same)
        + product(second, same, same)
    )


def poisson27(side: int) -> Problem:
    near = line(side, 1, 1, 1)
    return Problem(27 * sp.identity(side**3) - product(near, near, near))


def jumps(side: int) -> Problem:
    """A chequerboard of 8^3 blocks with conductivities 1 and 1e4, and harmonic means between."""
    blocks = np.indices((side,) * 3) * 8 // side
    conductivity = np.where(blocks.sum(axis=0) % 2 == 1, 1e4, 1.0).ravel()
    poisson = diffusion(side).matrix
    faces = (sp.diags(poisson.diagonal()) - poisson).tocoo()
    faces.data = faces.data * 2 / (1 / conductivity[faces.row] + 1 / conductivity[faces.col])
    ones = np.ones(side**3)
    return Problem(sp.diags(faces @ ones + (poisson @ ones) * conductivity) - faces)


def shuffled(side: int) -> Problem:
    order = np.random.default_rng(1).permutation(side**3)
    return Problem(diffusion(side).matrix[order][:, order])


def elasticity(side: int, nu: float = 0.3) -> Problem:
    """Trilinear cubes with E = 1, clamped on all sides."""
    lame, mu = nu / ((1 + nu) * (1 - 2 * nu)), 1 / (2 * (1 + nu))
    mass, slope = line(side, 1 / 6, 2 / 3, 1 / 6), line(side, 0.5, 0, -0.5)
    hats = {(0, 0): mass, (1, 0): slope, (0, 1): -slope, (1, 1): line(side, -1, 2, -1)}
    matrix = 0
    for i, j in np.ndindex(3, 3):
        block = np.eye(3) * mu * (i == j)
        block[i, j] += lame + mu
        gradients = product(*(hats[int(axis == i), int(axis == j)] for axis in (2, 1, 0)))
        gradients.eliminate_zeros()
        matrix = matrix + sp.kron(gradients, sp.csr_matrix(block), "csr")
    points = np.indices((side,) * 3).reshape(3, -1)[::-1].T
    return Problem(matrix, points.astype(float))


# What builds each, and from which side.
PROBLEMS: dict[str, tuple[Callable[[int], Problem], int]] = {
    "Poisson 100³": (diffusion, 100),
    "27-point 100³": (poisson27, 100),
    "anisotropy of 1000, 100³": (lambda side: diffusion(side, 1000), 100),
    "jumps of 10⁴, 100³": (jumps, 100),
    "shuffled Poisson 100³": (shuffled, 100),
    "elasticity 50³, with coordinates": (elasticity, 50),
}
