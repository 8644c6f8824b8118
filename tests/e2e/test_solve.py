"""The solve command and the folder of a solve."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from solving import laplacian, residuals, save, solve, vectors
from support import CUBE, diagnostics, results, run, solution, sparsec, summary, the_error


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
    np.testing.assert_allclose(x[:, 0], np.linalg.solve(rows, [1, -2, 3]))
    Path("x.h5").rename("guess.h5")
    assert solve("a.mtx", "--rhs", "b.txt", "--initial", "guess.h5")[0]["iterations"] == 0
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
    assert residuals(scipy.io.mmread("a.mtx"), x[:, 0], np.ones(50))[0] < 0.01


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


def shuffled_problem(**settings):
    """A complex Hermitian grid in a random order, so that METIS has to move rows, and two b."""
    rng = np.random.default_rng(1)
    turn = scipy.sparse.diags(np.exp(1j * rng.random(900)))
    order = rng.permutation(900)
    matrix = (turn.conj() @ scipy.sparse.kronsum(laplacian(30), laplacian(30)) @ turn).tocsr()
    b = rng.random((900, 2))
    scipy.io.mmwrite("b.mtx", b)
    Path("run.toml").write_text(
        f"[matrix]\nfile = '{save(matrix[order][:, order])}'\nrhs = 'b.mtx'"
    )
    return ("run.toml", settings), scipy.io.mmread("a.mtx"), b


@pytest.mark.parametrize(
    ("method", "preconditioner", "ranks"),
    [("cg", "ilu0", 3), ("minres", "jacobi", 1), ("bicgstab", "none", 1), ("gmres", "ilu0", 3)],
)
def test_each_method_resumes_to_the_same_bits_and_on_other_ranks(
    device, method, preconditioner, ranks
):
    choice = {"solver.method": method, "solver.preconditioner": preconditioner, "solver.restart": 9}
    problem, matrix, b = shuffled_problem(**{"matrix.partition": "graph"}, **choice, **device)
    run(problem, "unbroken", ranks=ranks)
    run(problem, "out", {"run.stop_after": 13}, ranks=ranks, code=76)
    shutil.copytree("out", "moved")
    run(problem, "out", ranks=ranks)
    assert results("out") == results("unbroken")
    run(problem, "moved", {"run.device": "cpu"}, ranks=2)
    assert max(residuals(matrix, vectors("moved/solution.hdf5"), b)) < 1e-8


def test_a_resume_keeps_what_auto_has_tried_and_the_resolved_config_has_its_last_choice():
    Path("run.toml").write_text(
        f"[matrix]\nfile = '{save(laplacian(20000))}'\n[solver]\nmethod = 'cg'\nrtol = 1e-5"
    )
    run("run.toml", "unbroken")
    assert "stalled, so cg with ilu0" in summary("unbroken")["auto"]
    for _ in range(summary("unbroken")["iterations"] // 128):
        run("run.toml", "out", {"run.stop_after": 128}, code=76)
    run("run.toml", "out")
    assert results("out") == results("unbroken")
    run("unbroken/resolved.toml", "again")
    assert summary("again")["iterations"] < 3


@pytest.mark.parametrize(
    ("model", "chosen"),
    [
        ("poisson27", "cg"),
        ("anisotropic", "cg"),
        ("convection", "bicgstab"),
        ("elasticity", "cg"),
        ("helmholtz", "bicgstab"),
    ],
)
def test_auto_solves_each_model_for_its_row_sums(device, model, chosen):
    settings = {"matrix.model": model, "matrix.grid": [9, 8, 7], "matrix.rhs": "row-sums"}
    run(
        CUBE,
        "out",
        {**settings, **device, "solver.method": "auto", "solver.preconditioner": "auto"},
    )
    assert summary("out")["method"] == chosen
    takes_blocks = model == "elasticity" and device["run.device"] != "opencl"
    assert (summary("out")["format"] == "bcsr") == takes_blocks
    np.testing.assert_allclose(solution("out/solution.hdf5"), 1, atol=1e-8)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"matrix.peclet": 2}, "only for the model convection"),
        ({"matrix.model": "helmholtz", "matrix.precision": "single"}, "complex"),
        ({"matrix.block_size": [2, 3], "solver.preconditioner": "point-block-jacobi"}, "square"),
        ({"solver.method": "direct", "solver.preconditioner": "ilu0"}, "no preconditioner"),
        ({"solver.method": "direct", "matrix.grid": [101, 100, 100]}, "at most 1,000,000 rows"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(settings, expected):
    flags = [
        f"--set={key}={value}"
        for key, value in {"solver.preconditioner": "auto", **settings}.items()
    ]
    assert expected in the_error(sparsec("check", CUBE[0], *flags, code=2))
