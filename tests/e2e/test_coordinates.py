"""The inputs that give multigrid its near-nullspace."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io
from solving import laplacian, save
from support import sparsec, the_error

POINTS = np.random.default_rng(1).random((36, 9))
FLAT = np.column_stack([POINTS[:18, :2], np.full(18, 7.0)])


def check(key, values, *settings, **options):
    Path("run.toml").write_text(f"[matrix]\nfile = '{save(laplacian(36))}'\n{key} = 'v.mtx'")
    scipy.io.mmwrite("v.mtx", values)
    return sparsec("check", "run.toml", *[f"--set={text}" for text in settings], **options)


@pytest.mark.parametrize(
    ("nodes", "unknowns"), [(FLAT, 2), (POINTS[:12, :2], 3), (POINTS[:6, :3], 6)]
)
def test_coordinates_set_the_block_size(nodes, unknowns):
    assert f"block_size = [{unknowns}, {unknowns}]" in check("coordinates", nodes).stdout


def test_one_unknown_per_node_needs_no_coordinates():
    assert "not needed" in check("coordinates", POINTS[:, :3]).stderr


@pytest.mark.parametrize(
    ("key", "values", "settings", "cause"),
    [
        ("coordinates", POINTS[:7, :3], [], "the coordinates are 7 by 3"),
        ("coordinates", POINTS[:18, :3], [], "2 unknowns per node in 3 dimensions"),
        ("coordinates", POINTS[:, :1], [], "need a matrix.block_size of 2 or 3"),
        ("coordinates", POINTS[:12, :3], ["matrix.block_size=2"], "give 3 unknowns per node"),
        ("coordinates", POINTS[:12, :3] * 1j, [], "must be real"),
        ("near_nullspace", POINTS, [], "is 36 by 9"),
        ("near_nullspace", POINTS[:, :2] * np.inf, [], "finite"),
    ],
)
def test_bad_vectors_are_refused_by_name(key, values, settings, cause):
    error = the_error(check(key, values, *settings, code=2))
    assert "v.mtx" in error
    assert cause in error


def test_multigrid_names_a_zero_on_the_diagonal():
    matrix = laplacian(5).tolil()
    matrix[3, 3] = 0
    done = sparsec("solve", save(matrix), "--preconditioner", "amg", code=2)
    assert "zero in row 4" in the_error(done)
