"""M u' + A u = rhs, against analytic answers and dense steps in NumPy."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.linalg
import scipy.sparse
from solving import laplacian
from support import CONFIGS, contents, diagnostics, results, run, sparsec, summary, the_error

HEAT = CONFIGS / "heat.toml"
SLAB = (HEAT, {"matrix.grid": [12, 9, 7], "time.dt": 0.25, "time.end": 2, "output.interval": 9})
SLAB_RATE = sum(2 - 2 * np.cos(np.pi / (side + 1)) for side in (12, 9, 7))
THETA = {"backward-euler": 1, "crank-nicolson": 0.5}


def noise(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape)


def plate(n=9):
    return scipy.sparse.kronsum(laplacian(n), laplacian(n))


def system(a, settings, **inputs):
    """A problem whose inputs are files, named after their keys."""
    Path("run.toml").write_text("")
    for key, values in {"file": a, **inputs}.items():
        scipy.io.mmwrite(f"{key}.mtx", values, symmetry="general", precision=17)
        settings = {**settings, f"matrix.{key}": f"{key}.mtx"}
    return "run.toml", settings


def states(folder):
    times, values = [], []
    for path in sorted(Path(folder).glob("state_*.hdf5")):
        with h5py.File(path, "r") as file:
            times.append(file.attrs["time"])
            values.append(file["x"][...])
    return times, values


def last_state(folder):
    return states(folder)[1][-1]


def stepped(a, u, lengths, theta=1, mass=None, b=0):
    a = a.toarray()
    m = np.eye(len(u)) if mass is None else mass.toarray()
    for h in lengths:
        u = scipy.linalg.solve(m + theta * h * a, (m - (1 - theta) * h * a) @ u + h * b)
    return u


def error(x, exact):
    return np.linalg.norm(x - exact) / np.linalg.norm(exact)


def test_the_shipped_config_does_what_its_comment_says():
    run(HEAT, "out")
    assert diagnostics("out")["norm"][[0, -1]] == pytest.approx([181.02, 42.65], abs=0.01)
    times, values = states("out")
    assert times == [0, 50, 100, 150, 200]
    assert error(values[-1], values[0] * np.exp(-1200 * (1 - np.cos(np.pi / 64)))) < 1e-4
    report = summary("out")
    assert (report["steps"], report["time"], report["rhs"]) == (100, 200, "zeros")
    assert "the state at time 50" in sparsec("info", "out/state_0001.hdf5").stdout
    assert "# 100 steps, 5 state files" in sparsec("check", HEAT).stdout


@pytest.mark.parametrize(("integrator", "order"), [("backward-euler", 1), ("crank-nicolson", 2)])
def test_a_heat_mode_decays_at_its_rate(integrator, order, device):
    errors = []
    for dt in (0.1, 0.05, 0.025):
        run(SLAB, dt, {"time.integrator": integrator, "time.dt": dt, **device})
        first, last = states(str(dt))[1]
        errors.append(error(last, first * np.exp(-2 * SLAB_RATE)))
    orders = -np.diff(np.log2(errors))
    assert orders == pytest.approx(order, abs=0.02)


@pytest.mark.parametrize("rtol", [1e-6, 1e-12])
def test_crank_nicolson_keeps_the_norm_of_a_wave_function(rtol, device):
    h = plate() + scipy.sparse.diags(noise(81))
    settings = {"time.integrator": "crank-nicolson", "time.dt": 0.1, "time.end": 20.05, **device}
    run(system(1j * h, {**settings, "solver.rtol": rtol}, initial=noise(81, 1)), "out")
    norms = diagnostics("out")["norm"]
    drift = abs(norms / norms[0] - 1).max()
    assert abs(np.diff(norms)).max() < rtol * norms[0]
    assert drift < 20 * rtol
    exact = stepped(1j * h, noise(81, 1), [0.1] * 200 + [0.05], 0.5)
    assert error(last_state("out"), exact) < 200 * rtol


@pytest.mark.parametrize(
    ("integrator", "ranks", "settings"),
    [
        ("backward-euler", 1, {"solver.method": "direct"}),
        ("backward-euler", 1, {"solver.method": "minres", "matrix.precision": "single"}),
        ("crank-nicolson", 3, {"matrix.partition": "graph"}),
        ("crank-nicolson", 2, {"solver.method": "gmres", "matrix.partition": "rows"}),
    ],
)
def test_a_badly_scaled_system_with_a_mass_matrix_and_several_states(
    integrator, ranks, settings, device
):
    units = np.logspace(-2, 2, 81)[:, None]
    scale = scipy.sparse.diags(units[:, 0])
    a = scale @ plate() @ scale
    mass = scale @ scipy.sparse.diags([1.0, 4, 1], [-20, 0, 20], shape=(81, 81)) @ scale
    b, u = noise(81, 3) * units * [1, 0, 1e-9], noise(81, 3)[::-1] / units * [1, 0, 1e-9]
    times = {"time.integrator": integrator, "time.dt": 0.5, "time.end": 2.2}
    problem = system(a, {**times, **settings, **device}, mass_matrix=mass, rhs=b, initial=u)
    assert "equilibrated" in run(problem, "out", ranks=ranks).stdout
    x = last_state("out") * units
    exact = stepped(a, u, [0.5] * 4 + [0.2], THETA[integrator], mass, b) * units
    tolerance = 1e-4 if "matrix.precision" in settings else 1e-7
    assert max(error(x[:, k], exact[:, k]) for k in (0, 2)) < tolerance
    assert not x[:, 1].any()
    assert summary("out")["preconditioner_setups"] == 1


def test_rows_with_a_penalty_do_not_hide_the_others():
    a, b = laplacian(30).tolil(), np.zeros((30, 1))
    a[0, 0], b[0] = 1e30, 0.7e30
    run(system(a, {"time.dt": 0.5, "time.end": 10}, rhs=b), "out")
    source = 0.7 * np.eye(29, 1)
    exact = stepped(laplacian(29), 0 * source, [0.5] * 20, b=source)
    assert error(last_state("out")[1:], exact) < 1e-7


@pytest.mark.parametrize(("precision", "dt"), [("double", 1e-12), ("single", 1e-7)])
def test_steps_below_the_tolerance_still_add_up(precision, dt):
    run(SLAB, "out", {"matrix.precision": precision, "time.dt": dt, "time.end": 1000 * dt})
    first, last = states("out")[1]
    assert error(first - last, 1000 * dt * SLAB_RATE * first) < 0.01


@pytest.mark.parametrize(("precision", "tiny"), [("double", 1e-300), ("single", 1e-40)])
def test_a_state_decays_to_nothing_or_to_a_steady_one(precision, tiny):
    settings = {"time.dt": 50, "time.end": 20000, "matrix.precision": precision}
    b = np.ones((81, 2)) * [0, 1]
    run(system(plate(), settings, initial=noise(81, 1), rhs=b), "out")
    x = last_state("out")
    assert abs(x[:, 0]).max() < tiny
    assert error(x[:, 1], np.linalg.solve(plate().toarray(), b[:, 1])) < 1e-5


def test_warm_starts_save_iterations():
    run(system(plate(20), {"time.dt": 5, "time.end": 500}, initial=noise(400, 1)), "out")
    iterations = diagnostics("out")["iterations"]
    assert iterations[-10:].mean() < iterations[1] / 4


def rough_problem(settings=None):
    times = {"time.dt": 0.25, "time.end": 3, "output.interval": 0.7}
    return system(plate(), {**times, **(settings or {})}, initial=noise(81, 2))


@pytest.mark.parametrize(
    ("settings", "ranks"),
    [({}, 1), ({"solver.method": "gmres", "solver.restart": 3, "matrix.partition": "graph"}, 2)],
)
def test_stop_and_resume_gives_the_same_bits(settings, ranks, device):
    problem = rough_problem({**settings, **device})
    run(problem, "whole", ranks=ranks)
    run(problem, "parts", {"run.stop_after": 5}, code=76, ranks=ranks)
    run(problem, "parts", ranks=ranks)
    assert len(results("whole")) == 7
    assert results("parts") == results("whole")
    assert summary("parts")["iterations"] == summary("whole")["iterations"]


def test_output_and_an_earlier_end_leave_the_trajectory_alone():
    run(rough_problem(), "often")
    times, values = states("often")
    assert times == pytest.approx([0, 0.7, 1.4, 2.1, 2.8, 3])
    assert error(values[1], stepped(plate(), noise(81, 2), [0.25, 0.25, 0.2])) < 1e-7
    run(rough_problem({"output.interval": 9, "time.end": 1.1}), "seldom")
    run(rough_problem({"output.interval": 9}), "seldom")
    assert states("seldom")[0] == [0, 1.1, 3]
    assert np.array_equal(last_state("seldom"), values[-1])
    assert contents("seldom", "*.csv") == contents("often", "*.csv")
    run(rough_problem(), "often", None, "--fresh")
    assert results("often/previous-1") == results("often")


def test_a_run_goes_on_with_other_ranks_and_steps_or_from_a_state_file():
    run(rough_problem({"time.end": 1}), "out")
    run(rough_problem({"time.dt": 0.5, "matrix.partition": "graph"}), "out", ranks=3)
    exact = stepped(plate(), noise(81, 2), [0.25] * 4 + [0.5] * 4)
    assert error(last_state("out"), exact) < 1e-7
    run(rough_problem({"time.dt": 0.5}), "next", {"matrix.initial": "out/state_0002.hdf5"})
    assert states("next")[0][0] == 1
    assert error(last_state("next"), exact) < 1e-7
    assert "already reached" in the_error(run(rough_problem({"time.end": 2}), "out", code=2))


def test_crank_nicolson_runs_backwards():
    run(SLAB, "forth")
    run(SLAB, "back", {"matrix.initial": "forth/state_0001.hdf5", "time.end": 1.5})
    assert error(last_state("back"), states("forth")[1][0] * np.exp(-1.5 * SLAB_RATE)) < 1e-3


def test_a_resume_keeps_the_choice_that_auto_fell_back_on():
    indefinite = plate() - 3.3 * scipy.sparse.identity(81)
    problem = system(indefinite, {"time.dt": 1, "time.end": 4}, initial=noise(81, 1))
    assert "going on with" in run(problem, "whole").stdout
    run(problem, "parts", {"run.stop_after": 2}, code=76)
    assert "going on with" not in run(problem, "parts").stdout
    assert results("parts") == results("whole")
    assert summary("parts")["auto"] == summary("whole")["auto"]


def test_a_short_partial_step_of_a_stiff_system_gets_its_own_preconditioner():
    a, u = 1e7 * laplacian(600), noise(600, 1)
    run(system(a, {"time.dt": 1, "time.end": 1e-8, "solver.method": "direct"}, initial=u), "out")
    assert error(last_state("out"), stepped(a, u, [1e-8])) < 1e-7
    assert summary("out")["preconditioner_setups"] == 2


def test_a_failed_step_keeps_the_last_good_state():
    run(rough_problem(), "whole")
    run(rough_problem(), "out", {"run.stop_after": 4}, code=76)
    done = run(rough_problem(), "out", {"solver.max_iterations": 2}, code=3)
    assert "in step 5, to time 1.25: reached the limit of 2 iterations" in done.stderr
    assert summary("out")["status"] == "not_converged"
    assert states("out")[0][-1] == 1
    assert error(last_state("out"), stepped(plate(), noise(81, 2), [0.25] * 4)) < 1e-7
    run(rough_problem(), "out")
    assert results("out") == results("whole")


def test_a_singular_step_and_a_state_that_overflows_are_named():
    growth = system(-scipy.sparse.identity(4), {"time.end": 999}, initial=noise(4, 1))
    assert "singular" in run(growth, "singular", {"time.dt": 1}, code=3).stderr
    assert "overflowed" in the_error(run(growth, "overflow", {"time.dt": 0.999}, code=1))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"time.integrator": "leapfrog"}, "must be backward-euler or crank-nicolson"),
        ({"matrix.mass_matrix": "initial.mtx"}, "the mass matrix is 81 by 2"),
        ({"matrix.initial": "sine"}, "only a model has a sine mode"),
        ({"output.fields": "potential"}, "no meaning for time stepping"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    assert cause in the_error(run(rough_problem(), "out", settings, code=2))
    assert not Path("out").exists()


@pytest.mark.parametrize("setting", ["time.dt=1", "matrix.mass_matrix=file.mtx"])
def test_a_single_solve_has_no_time(setting):
    rough_problem()
    done = sparsec("solve", "file.mtx", "--set", setting, code=2)
    assert "no meaning for a solve" in the_error(done)
