"""Published systems, and the kinds of system on which solvers are known to fail."""

from fractions import Fraction

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from solving import laplacian, residuals, save, solve
from support import sparsec, the_error

KKT = "matrix_ACTIVSg200_AC_renumbered_add9_01.mtx"
RHS_FILES = {KKT: "rhs_ACTIVSg200_AC_renumbered_add9_ones_01.mtx", "matr33.txt": "rhs3.txt"}
SYSTEMS = [
    "1138_bus.mtx",
    "ani4.mtx",
    "bcsstk02.rsa",
    "bcsstk14.mtx",
    "bcsstk16.mtx",
    "bfw62a.petsc",
    "big.rua",
    "jpwh_991.mtx",
    "mahindas.rua",
    "matr33.txt",
    "mhd1280b.tar.gz",
    "qc324.cua",
    "rdb200.petsc",
    "sherman5.mtx",
    "spd-real-int64-float64",
    "tiny_system_with_x0",
    "west0479.mtx",
    "west0479.rb",
    "young1c.mtx",
]


def system_in(path):
    """The matrix, and the right-hand sides that a solve takes by default."""
    sparsec("convert", path, "a.h5")
    with h5py.File("a.h5") as file:
        arrays = tuple(file[name][...] for name in ("data", "indices", "indptr"))
        matrix = scipy.sparse.csr_matrix(arrays, shape=file["shape"][...])
        return matrix, file["b"][...] if "b" in file else np.ones(matrix.shape[0])


def on(device):
    return f"--set=run.device={device['run.device']}"


@pytest.mark.parametrize("name", [*SYSTEMS, KKT])
def test_with_no_options_scipy_confirms_each_published_system(data, device, name):
    path = data / "matrices" / name
    matrix, b = system_in(path)
    for ranks in (1, 3):
        report, x, _ = solve(path, on(device), ranks=ranks)
        assert max(residuals(matrix, x, b)) < 1e-8
        assert (report["status"], report["rows"], report["nonzeros"]) == (
            "complete",
            len(x),
            matrix.nnz,
        )


@pytest.mark.parametrize("name", RHS_FILES)
def test_published_right_hand_sides_are_solved_for(data, name):
    path, rhs = data / "matrices" / name, data / "matrices" / RHS_FILES[name]
    _, x, _ = solve(path, "--rhs", rhs, ranks=3)
    assert max(residuals(scipy.io.mmread(str(path)), x, scipy.io.mmread(str(rhs)))) < 1e-8


@pytest.mark.parametrize("ranks", [1, 3])
def test_nos7_is_out_of_reach_and_the_best_x_is_written(data, device, ranks):
    path = data / "matrices" / "nos7.mtx"
    report, x, notes = solve(path, on(device), ranks=ranks, code=3)
    assert report["status"] == "not_converged"
    assert "out of reach" in report["reason"] and "out of reach" in notes
    assert residuals(scipy.io.mmread(path), x, np.ones(len(x)))[0] < 1e-7


@pytest.mark.parametrize(("ranks", "unit"), [(1, 1), (3, 1), (3, 1j)])
def test_an_exact_solution_passes_although_any_other_would_drown_in_rounding(device, ranks, unit):
    k = np.arange(1, 20001)[:, None]
    exact = k * k[::-1] / 2 / unit
    scipy.io.mmwrite("guess.mtx", exact, precision=17)
    flags = ["--initial=guess.mtx", "--rtol=1e-12", on(device)]
    report, x, _ = solve(save(unit * laplacian(len(k))), *flags, ranks=ranks)
    assert (report["iterations"], report["residual"]) == (0, 0)
    np.testing.assert_array_equal(x, exact)


def test_single_precision_does_not_take_the_rounded_system_for_the_given_one(device):
    single = ["--set=matrix.precision=single", on(device)]
    solve(save(laplacian(1000) + 1e-7 * scipy.sparse.identity(1000)), *single, code=3)
    np.savetxt("b.txt", [0.1] * 4)
    report, _, _ = solve(save(2 * np.eye(4)), "--rhs=b.txt", "--rtol=1e-10", *single, code=3)
    assert "out of reach" in report["reason"]


def test_near_the_rounding_level_a_success_holds_in_exact_arithmetic():
    random = np.random.default_rng(1)
    successes = 0
    for _ in range(40):
        left, right = (np.linalg.qr(random.normal(size=(4, 4)))[0] for _ in range(2))
        matrix = left @ np.diag([1, 1e-3, 1e-6, 2e-9]) @ right
        report, x, _ = solve(save(matrix), code=(0, 3))
        if report["status"] == "complete":
            successes += 1
            exact = np.vectorize(Fraction)
            assert sum((1 - exact(matrix) @ exact(x[:, 0])) ** 2) <= 4 * 1e-8**2
    assert successes > 10


def test_scipy_confirms_each_success_on_nos7_at_the_edge_of_reach(data):
    path = data / "matrices" / "nos7.mtx"
    random = np.random.default_rng(2)
    successes = 0
    for rtol in np.geomspace(1e-8, 2e-7, 30):
        b = 1 + random.normal(size=729)
        np.savetxt("b.txt", b)
        report, x, _ = solve(path, "--rhs=b.txt", f"--rtol={rtol}", code=(0, 3))
        if report["status"] == "complete":
            successes += 1
            assert max(residuals(scipy.io.mmread(path), x, b)) <= rtol
    assert successes > 10


def test_ani4_is_treated_as_symmetric(data):
    assert solve(data / "matrices" / "ani4.mtx")[0]["method"] == "cg"


def test_bicgstab_restarts_after_its_breakdown_on_jpwh_991(data, device):
    flags = ["--rhs=row-sums", "--method=bicgstab", "--preconditioner=none", on(device)]
    report, x, _ = solve(data / "matrices" / "jpwh_991.mtx", *flags)
    assert report["method"] == "bicgstab"
    np.testing.assert_allclose(x, 1, atol=1e-6)


@pytest.mark.parametrize("name", ["west0479.mtx", KKT])
def test_a_zero_on_the_diagonal_is_solved_around_or_named(data, name):
    path = data / "matrices" / name
    row = np.flatnonzero(scipy.io.mmread(path).diagonal() == 0)[0] + 1
    assert f"row {row};" in the_error(sparsec("solve", path, "--preconditioner=jacobi", code=2))
    report, x, _ = solve(path, "--preconditioner=ilu0", "--set=solver.max_iterations=20", code=3)
    assert f"row {row}," in report["reason"] and np.isfinite(x).all()


def test_gmres_keeps_the_limit_in_the_middle_of_a_cycle():
    limits = ["--set=solver.restart=2", "--set=solver.max_iterations=3"]
    report, x, _ = solve(
        save(laplacian(30)), "--method=gmres", "--preconditioner=none", *limits, code=3
    )
    assert report["iterations"] == 3
    expected = np.zeros(30)
    for steps in (2, 1):
        r = 1 - laplacian(30) @ expected
        basis = np.array([r, laplacian(30) @ r][:steps]).T
        expected += basis @ np.linalg.lstsq(laplacian(30) @ basis, r, rcond=None)[0]
    np.testing.assert_allclose(x[:, 0], expected)


def test_a_choice_of_the_user_stands_even_where_it_fails(device):
    path = save([[2, 1, 0], [1, -3, 1], [0, 1, 4]])
    report, x, _ = solve(path, "--method=cg", on(device), ranks=4, code=3)
    assert report["method"] == "cg" and "indefinite" in report["reason"] and np.isfinite(x).all()
    assert solve(path, on(device), ranks=4)[0]["method"] == "minres"


def test_a_neumann_problem_needs_a_right_hand_side_of_zero_mean(device):
    line = laplacian(12) - scipy.sparse.diags([1.0] + [0] * 10 + [1])
    matrix = scipy.sparse.kronsum(line, line)
    b = np.sin(np.arange(144))
    np.savetxt("b.txt", b - b.mean())
    _, x, _ = solve(save(matrix), "--rhs=b.txt", on(device))
    assert max(residuals(matrix, x, b - b.mean())) < 1e-8
    np.savetxt("b.txt", b + 1)
    report, x, _ = solve("a.mtx", "--rhs=b.txt", on(device), code=3)
    assert "singular" in report["reason"] and np.isfinite(x).all()
    np.savetxt("b.txt", 0 * b)
    assert not solve("a.mtx", "--rhs=b.txt", on(device))[1].any()


def test_one_triangle_under_a_general_banner_is_explained():
    path = save([[2, 0], [1, 2]])
    assert "banner" in the_error(sparsec("solve", path, "--method=cg", code=2))
    assert "banner" in solve(path)[2]


def test_a_slightly_inconsistent_system_is_called_singular_and_its_x_does_not_run_away():
    line = laplacian(30) - scipy.sparse.diags([1.0] + [0] * 28 + [1])
    b = np.sin(np.arange(900))
    np.savetxt("b.txt", b - b.mean() + 1e-3)
    path = save(0.7 * scipy.sparse.kronsum(line, line))
    assert "singular" in solve(path, "--rhs=b.txt", code=3)[0]["reason"]
    assert abs(solve(path, "--rhs=b.txt", "--rtol=2e-3")[1]).max() < 1e3


def test_huge_symmetric_entries_do_not_hide_that_the_rest_is_not():
    skew = scipy.sparse.diags([-2, 1, 2], [-1, 0, 1], shape=(50, 50))
    report, _, _ = solve(save(scipy.sparse.block_diag([skew, 1e14 * laplacian(4)])))
    assert report["auto"].startswith("the matrix is not symmetric")


def test_auto_factors_first_only_where_that_is_quick():
    rng = np.random.default_rng(1)
    edges = scipy.sparse.coo_matrix(
        (np.ones(60000), rng.integers(0, 12000, (2, 60000))), shape=(12000, 12000)
    )
    matrix = scipy.sparse.block_diag(
        [edges + edges.T + 30 * scipy.sparse.eye(12000), [[0, 1], [1, 0]]]
    )
    assert solve(save(matrix))[0]["method"] == "minres"


@pytest.mark.parametrize(
    ("entry", "b", "precision", "code"),
    [(1, 1e-50, "single", 2), (1e20, 1e-24, "single", 1), (1e200, 1e-120, "double", 1)],
)
def test_values_that_underflow_are_no_success(entry, b, precision, code):
    np.savetxt("b.txt", [b] * 5)
    flags = ["--rhs=b.txt", f"--set=matrix.precision={precision}"]
    assert "too small" in the_error(sparsec("solve", save(entry * laplacian(5)), *flags, code=code))
