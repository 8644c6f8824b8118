import json
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from support import CUBE, diagnostics, run, solution, sparsec, summary, the_error


def residuals(matrix, x, b):
    """The plain and the scaled relative residual."""
    weights = 1 / abs(matrix).max(axis=1).toarray().ravel()
    r = b - matrix @ x
    return [np.linalg.norm(w * r) / np.linalg.norm(w * b) for w in (1, weights)]


def solve(path, *flags, **options):
    done = sparsec("solve", path, "-o", "x.mtx", "--json", *flags, **options)
    return json.loads(done.stdout), scipy.io.mmread("x.mtx")[:, 0], done.stderr


def save(rows):
    scipy.io.mmwrite("a.mtx", scipy.sparse.coo_matrix(np.array(rows, float)), symmetry="general")
    return "a.mtx"


def laplacian(n):
    return scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(n, n))


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("name", ["bcsstk14", "bcsstk16", "1138_bus", "ani4"])
def test_scipy_confirms_the_residual_on_real_matrices(data, device, name, ranks):
    path = data / "matrices" / f"{name}.mtx"
    report, x, notes = solve(path, f"--set=run.device={device['run.device']}", ranks=ranks)
    matrix = scipy.io.mmread(path).tocsr()
    plain, scaled = residuals(matrix, x, np.ones(len(x)))
    assert max(plain, scaled) < 1e-8
    assert report["residual"] == pytest.approx(plain, rel=0.05)
    assert (report["status"], report["rows"], report["nonzeros"]) == (
        "complete",
        len(x),
        matrix.nnz,
    )
    assert "not symmetric" not in notes


@pytest.mark.parametrize("ranks", [1, 3])
def test_nos7_is_out_of_reach_and_the_best_x_is_written(data, device, ranks):
    path = data / "matrices" / "nos7.mtx"
    report, x, notes = solve(path, f"--set=run.device={device['run.device']}", ranks=ranks, code=3)
    assert report["status"] == "not_converged"
    assert "out of reach" in report["reason"] and "out of reach" in notes
    assert 1e-8 < residuals(scipy.io.mmread(path).tocsr(), x, np.ones(len(x)))[0] < 2e-7


def test_a_kkt_matrix_breaks_down_and_jacobi_names_the_row(data):
    path = data / "matrices" / "matrix_ACTIVSg200_AC_renumbered_add9_01.mtx"
    report, x, _ = solve(path, code=3)
    assert "indefinite" in report["reason"] and np.isfinite(x).all()
    row = np.flatnonzero(scipy.io.mmread(path).diagonal() == 0)[0] + 1
    assert f"row {row};" in the_error(sparsec("solve", path, "--preconditioner", "jacobi", code=2))


@pytest.mark.parametrize("ranks", [1, 4])
def test_an_indefinite_matrix_ends_with_the_reason(device, ranks):
    path = save([[2, 1, 0], [1, -3, 1], [0, 1, 4]])
    report, x, _ = solve(path, f"--set=run.device={device['run.device']}", ranks=ranks, code=3)
    assert "indefinite" in report["reason"] and np.isfinite(x).all()


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_poisson_model_is_scipys_laplacian(device, ranks):
    run(CUBE, "out", device, ranks=ranks)
    matrix = scipy.sparse.kronsum(
        scipy.sparse.kronsum(laplacian(61), laplacian(47)), laplacian(5)
    ).tocsr()
    x = solution("out/solution.hdf5")
    assert max(residuals(matrix, x, np.ones(len(x)))) < 1e-11
    rows = diagnostics("out")
    assert list(rows["step"]) == list(range(summary("out")["iterations"] + 1))
    assert rows["residual"][0] == 1 and rows["residual"][-1] < 1e-11


def test_right_hand_sides_and_first_guesses_come_from_files():
    rows = [[4, 1, 0], [1, 3, 1], [0, 1, 2]]
    np.savetxt("b.txt", [1, -2, 3])
    _, x, _ = solve(save(rows), "--rhs", "b.txt", ranks=4)
    np.testing.assert_allclose(x, np.linalg.solve(rows, [1, -2, 3]))
    Path("x.mtx").rename("guess.mtx")
    assert solve("a.mtx", "--rhs", "b.txt", "--initial", "guess.mtx")[0]["iterations"] == 0
    report, x, _ = solve("a.mtx", "--rhs", "row-sums", "--set=matrix.precision=single")
    np.testing.assert_allclose(x, 1, rtol=1e-5)


def test_the_iteration_limit_is_kept_and_can_be_raised():
    run(CUBE, "out", {"solver.max_iterations": 3}, code=3)
    assert (summary("out")["status"], summary("out")["iterations"]) == ("not_converged", 3)
    assert np.isfinite(solution("out/solution.hdf5")).all()
    run(CUBE, "out")
    run(CUBE, "unbroken")
    np.testing.assert_array_equal(solution("out/solution.hdf5"), solution("unbroken/solution.hdf5"))


def test_a_stopped_solve_writes_its_best_x():
    report, x, _ = solve(
        save(laplacian(50).toarray() + np.eye(50)), "--set=run.stop_after=5", code=3
    )
    assert (report["status"], report["iterations"]) == ("stopped", 5)
    assert residuals(scipy.io.mmread("a.mtx").tocsr(), x, np.ones(50))[0] < 0.01


def test_one_triangle_under_a_general_banner_is_explained():
    assert "banner" in the_error(sparsec("solve", save([[2, 0], [1, 2]]), code=2))


def test_solve_replaces_neither_an_input_nor_another_result():
    before = Path(save([[2, 1], [1, 2]])).read_bytes()
    assert "is an input" in the_error(sparsec("solve", "a.mtx", "-o", "./a.mtx", code=2))
    assert Path("a.mtx").read_bytes() == before
    assert "x is not saved" in sparsec("solve", "a.mtx").stdout
    for rhs in ("ones", "ones", "row-sums"):
        sparsec("solve", "a.mtx", "--rhs", rhs, "-o", "x.h5")
    assert sorted(path.name for path in Path().iterdir()) == ["a.mtx", "x.h5", "x.previous-1.h5"]
    np.testing.assert_allclose(solution("x.previous-1.h5"), 1 / 3)
    np.testing.assert_allclose(solution("x.h5"), 1)
