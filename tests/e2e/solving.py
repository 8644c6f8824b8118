"""Solves small systems with the program, and judges the results with SciPy."""

import json

import h5py
import numpy as np
import scipy.io
import scipy.sparse
from support import sparsec


def residuals(matrix, x, b):
    """The plain and the scaled relative residual, each for the worst right-hand side."""
    matrix = matrix.tocsr()
    b = np.reshape(b, (len(b), -1))
    r = b - matrix @ x.reshape(b.shape)
    weights = 1 / abs(matrix).max(axis=1).toarray()
    return [
        max(np.linalg.norm(w * r, axis=0) / np.linalg.norm(w * b, axis=0)) for w in (1, weights)
    ]


def vectors(path):
    with h5py.File(path, "r") as file:
        return file["x"][...]


def solve(path, *flags, **options):
    """The summary, x, and the notes."""
    done = sparsec("solve", path, "-o", "x.h5", "--json", *flags, **options)
    return json.loads(done.stdout), vectors("x.h5"), done.stderr


def save(matrix):
    matrix = scipy.sparse.coo_matrix(matrix) * 1.0
    scipy.io.mmwrite("a.mtx", matrix, symmetry="general", precision=17)
    return "a.mtx"


def laplacian(n):
    return scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(n, n))
