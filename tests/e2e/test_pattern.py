"""The coarse picture of its matrix that a run leaves in pattern.hdf5."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from solving import laplacian
from support import CONFIGS, CUBE, contents, run, sparsec, summary


def pattern(folder):
    with h5py.File(Path(folder, "pattern.hdf5")) as file:
        return {**file.attrs, **{name: data[...] for name, data in file.items()}}


def binned(rows, columns, counts):
    return scipy.sparse.coo_matrix((counts, (rows, columns)), (512, 512)).toarray()


def solve_file(matrix, settings=None, **options):
    scipy.io.mmwrite("A.mtx", matrix)
    Path("A.toml").write_text('[matrix]\nfile = "A.mtx"\nrhs = "ones"\n')
    run("A.toml", "out", settings, **options)


def plane(width, height):
    return scipy.sparse.kronsum(laplacian(width), laplacian(height)).tocsr().tocoo()


def require_picture_of(matrix, folder, bin_size):
    found = pattern(folder)
    assert (found["rows"], found["bin_size"]) == (matrix.shape[0], bin_size)
    expected = binned(matrix.row // bin_size, matrix.col // bin_size, np.ones(matrix.nnz))
    np.testing.assert_array_equal(binned(*found["bins"].T), expected)
    ranks = len(found["first_row"])
    holder, owner = (
        np.searchsorted(found["first_row"], index, "right") - 1
        for index in (matrix.row, matrix.col)
    )
    assert list(found["nonzeros"]) == list(np.bincount(holder, minlength=ranks))
    assert list(found["halo_nonzeros"]) == list(np.bincount(holder, holder != owner, ranks))


@pytest.mark.parametrize(
    ("size", "bin_size", "ranks"), [(2, 1, 3), (512, 1, 1), (513, 2, 1), (2051, 8, 3)]
)
def test_the_bins_and_the_split_are_those_of_the_matrix(size, bin_size, ranks):
    scattered = scipy.sparse.random(size, size, 2 / size, random_state=1)
    matrix = (scattered + 20 * scipy.sparse.eye(size)).tocoo()
    solve_file(matrix, {"matrix.partition": "rows"}, ranks=ranks)
    assert len(pattern("out")["first_row"]) == ranks
    require_picture_of(matrix, "out", bin_size)


def test_threads_that_share_a_bin_lose_no_entry():
    grid = {"matrix.grid": [1500, 1401, 1], "solver.max_iterations": 1, "run.threads": 3}
    run(CONFIGS / "poisson.toml", "out", grid, code=3)
    require_picture_of(plane(1500, 1401), "out", 8192)


def test_a_graph_partition_shows_in_its_own_order():
    order = np.random.default_rng(1).permutation(400)
    matrix = plane(20, 20).tocsr()[order][:, order]
    solve_file(matrix, {"matrix.partition": "graph"}, ranks=2, code=(0, 2))
    if not Path("out/summary.json").exists():
        pytest.skip("this build lacks METIS")
    found = pattern("out")
    counts, cut = binned(*found["bins"].T), found["first_row"][1]
    assert counts.sum() == matrix.nnz and np.array_equal(counts, counts.T)
    assert counts[:cut, cut:].sum() == found["halo_nonzeros"][0] < 40


def test_it_follows_a_resume_and_is_moved_aside_with_the_results():
    run(CUBE, "out", {"run.stop_after": 3}, code=76)
    assert list(pattern("out")["nonzeros"]) == [summary("out")["nonzeros"]]
    run(CUBE, "out", ranks=2)
    assert len(pattern("out")["nonzeros"]) == 2
    before = contents("out", "pattern.hdf5")
    run(CONFIGS / "heat.toml", "out", {"matrix.grid": [5, 4, 3], "time.end": 0}, "--fresh")
    assert contents("out/previous-1", "pattern.hdf5") == before
    assert pattern("out")["rows"] == 60


def test_a_solve_without_a_folder_writes_none():
    scipy.io.mmwrite("A.mtx", plane(3, 3))
    sparsec("solve", "A.mtx")
    assert [path.name for path in Path().iterdir()] == ["A.mtx"]
