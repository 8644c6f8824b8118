"""The OpenCL worker beside the CPU's, and what it says when it cannot work."""

import itertools
import json
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from solving import vectors
from support import (
    BUILD,
    CLUSTER,
    CONFIGS,
    command,
    diagnostics,
    require_device,
    run,
    run_args,
    snapshots,
    sparsec,
    summary,
    the_error,
)
from test_particles import typed_table
from test_profile import lanes_of

OPENCL = {"run.device": "opencl"}
CPU = {"run.device": "cpu"}
BOX = (CONFIGS / "poisson.toml", {"matrix.grid": [23, 19, 11], "solver.preconditioner": "jacobi"})
METHODS = ["cg", "minres", "bicgstab", "gmres"]

on_1_and_3_ranks = pytest.mark.parametrize("ranks", [1, 3])


@pytest.fixture(autouse=True)
def with_opencl():
    require_device("opencl")


def assert_same_particles(folder, other, tolerance):
    for shot, expected in zip(snapshots(folder), snapshots(other), strict=True):
        for name, values in expected.items():
            size = np.abs(values).max()
            np.testing.assert_allclose(shot[name], values, rtol=0, atol=tolerance * size)


def assert_same_solution(folder, other, tolerance):
    x, expected = (vectors(Path(name, "solution.hdf5")) for name in (folder, other))
    assert np.abs(x - expected).max() < tolerance * np.abs(expected).max()


@on_1_and_3_ranks
@pytest.mark.parametrize(
    ("kernel", "precision", "tolerance"), [("plummer", "double", 1e-12), ("spline", "single", 1e-4)]
)
def test_an_nbody_run_agrees_with_the_cpu(kernel, precision, tolerance, ranks):
    settings = {
        "gravity.kernel": kernel,
        "gravity.precision": precision,
        "output.fields": ["acceleration", "potential"],
    }
    run(CLUSTER, "cpu", {**settings, **CPU})
    run(CLUSTER, "opencl", {**settings, **OPENCL}, ranks=ranks)
    assert summary("opencl")["device"] == "opencl"
    assert_same_particles("opencl", "cpu", tolerance)
    for name in ("kinetic_energy", "potential_energy", "angular_momentum_z"):
        np.testing.assert_allclose(
            diagnostics("opencl")[name], diagnostics("cpu")[name], rtol=0, atol=tolerance
        )


@on_1_and_3_ranks
@pytest.mark.parametrize("method", METHODS)
def test_a_solve_agrees_with_the_cpu_iteration_by_iteration(method, ranks):
    # BiCGStab magnifies rounding from one iteration to the next, so only its start can agree.
    compared = 10 if method == "bicgstab" else 40
    settings = {"solver.method": method, "solver.rtol": 1e-12}
    run(BOX, "cpu", {**settings, **CPU})
    run(BOX, "opencl", {**settings, **OPENCL}, ranks=ranks)
    np.testing.assert_allclose(
        diagnostics("opencl")["residual"][:compared],
        diagnostics("cpu")["residual"][:compared],
        rtol=1e-9,
    )
    assert_same_solution("opencl", "cpu", 1e-11)


@pytest.mark.parametrize(
    ("first", "second"), list(itertools.permutations(["cpu", "cuda", "opencl"], 2))
)
def test_a_checkpoint_from_any_device_resumes_on_any_other(first, second):
    require_device(first)
    require_device(second)
    solve = (BOX[0], {**BOX[1], "solver.rtol": 1e-12})
    for name, problem in (("nbody", CLUSTER), ("solve", solve)):
        run(problem, f"unbroken {name}", CPU)
        run(problem, name, {"run.device": first, "run.stop_after": 17}, code=76)
        assert "resuming" in run(problem, name, {"run.device": second}).stdout
        assert summary(name)["device"] == second
    assert_same_particles("nbody", "unbroken nbody", 1e-12)
    assert_same_solution("solve", "unbroken solve", 1e-11)
    assert abs(summary("solve")["iterations"] - summary("unbroken solve")["iterations"]) <= 1


def notices(done):
    return [line for line in done.stderr.splitlines() if "no OpenCL body" in line]


def growth(problem, settings, key, lengths, **options):
    """What a longer run adds: the bytes that it copies, and the CPU tasks that it calls more."""
    queues = []
    for length in lengths:
        done = run(problem, f"out{length}", {**settings, **OPENCL, key: length}, **options)
        assert notices(done) == []
        queues.append(summary(f"out{length}")["queue"])
    copied = [queue["bytes_to_device"] + queue["bytes_to_host"] for queue in queues]
    most = max(task["calls"] for name, task in queues[1]["tasks"].items() if "(CPU)" in name)
    return copied[1] - copied[0], most


def test_nbody_steps_stay_on_the_device():
    typed_table(1000)
    settings = {"output.interval": 1, "gravity.method": "direct"}
    copied, cpu_calls = growth("typed.toml", settings, "time.end", [0.01, 0.06])
    assert copied / 50 < 500
    assert cpu_calls < 10


@pytest.mark.parametrize("method", METHODS)
def test_iterations_stay_on_the_device(method):
    rows = 40**3  # so that a vector outweighs the dense matrices of GMRES's restarts
    scipy.io.mmwrite("b.mtx", np.random.default_rng(1).normal(size=(rows, 2)))
    settings = {"solver.method": method, "solver.rtol": 1e-300, "matrix.rhs": "b.mtx"}
    settings["matrix.grid"] = [40, 40, 40]
    # GMRES first writes x at its first restart, and from then on the last checkpoint fetches it.
    copied, cpu_calls = growth(BOX, settings, "solver.max_iterations", [40, 160], code=3)
    assert copied < 8 * rows, "less than one vector"
    assert cpu_calls < 10


@on_1_and_3_ranks
def test_the_tree_runs_on_the_cpu_with_one_notice(ranks):
    settings = {"gravity.method": "tree", "gravity.precision": "double", "time.end": 0.05}
    run(CLUSTER, "cpu", {**settings, **CPU}, ranks=ranks)
    assert len(notices(run(CLUSTER, "opencl", {**settings, **OPENCL}, ranks=ranks))) == 1
    assert_same_particles("opencl", "cpu", 1e-12)


@on_1_and_3_ranks
def test_multigrid_runs_on_the_cpu_with_one_notice(ranks):
    settings = {"solver.preconditioner": "amg", "solver.rtol": 1e-12}
    run(BOX, "cpu", {**settings, **CPU}, ranks=ranks)
    assert len(notices(run(BOX, "opencl", {**settings, **OPENCL}, ranks=ranks))) == 1
    assert abs(summary("opencl")["iterations"] - summary("cpu")["iterations"]) <= 1
    assert_same_solution("opencl", "cpu", 1e-11)


def test_a_matrix_goes_to_the_device_once():
    run(BOX, "out", {**OPENCL, "matrix.format": "csr", "matrix.grid": [32, 32, 32]})
    rows = 32**3
    entries = 7 * rows - 6 * 32**2
    assert 12 * entries < summary("out")["queue"]["bytes_to_device"] < 2 * 12 * entries
    assert summary("out")["queue"]["bytes_to_host"] < 8 * entries


def test_the_halo_is_sent_before_a_local_product_on_the_cpu():
    settings = {"matrix.grid": [8, 8, 8], "matrix.format": "bcsr", "run.trace": "true"}
    settings["solver.preconditioner"] = "jacobi"
    run(CONFIGS / "elasticity.toml", "out", {**settings, **OPENCL}, ranks=2)
    lanes = lanes_of("out/trace.json")
    products = [span for span in lanes[0, "CPU"] if span["name"] == "BCSR product"]
    assert products
    for exchange, product in zip(lanes[0, "MPI halo exchange"], products, strict=True):
        assert exchange["ts"] < product["ts"]


def test_auto_keeps_direct_summation_on_the_device_for_longer():
    def forecast(device):
        settings = ["--set=particles.count=100000", f"--set=run.device={device}"]
        return sparsec("check", CONFIGS / "million.toml", *settings).stdout

    assert "direct summation on a GPU" in forecast("opencl")
    assert "direct summation" not in forecast("auto")


def test_the_trace_shows_the_devices_tasks_in_order():
    run(CLUSTER, "out", {**OPENCL, "run.trace": "true"})
    events = json.loads(Path("out/trace.json").read_text())["traceEvents"]
    kicks, drifts = ([e for e in events if e["name"] == name] for name in ("kick", "drift"))
    assert len(drifts) >= 40
    assert all(event["dur"] > 0 for event in drifts)
    assert kicks[0]["ts"] < drifts[10]["ts"] < kicks[-1]["ts"]


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM])
def test_a_signal_just_after_the_driver_has_started_stops_the_run(number):
    arguments = command(*run_args(CLUSTER, "out", {**OPENCL, "time.end": 1e3}))
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "(OpenCL)" in process.stdout.readline()
            process.send_signal(number)
            assert process.wait(timeout=120) == 75
        finally:
            process.kill()


def only_drivers(*libraries):
    """An environment in which the loader finds these drivers alone."""
    Path("vendors").mkdir()
    for number, library in enumerate(libraries):
        Path(f"vendors/{number}.icd").write_text(f"{library}\n")
    return {"OCL_ICD_VENDORS": f"{Path('vendors').resolve()}/", "OCL_ICD_FILENAMES": ""}


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_gpu_with_no_float64_is_named_and_not_passed_over_for_a_cpu(ranks):
    env = only_drivers(BUILD / "tests/libsparsec_feeble_opencl.so")
    for pocl in Path("/etc/OpenCL/vendors").glob("pocl*.icd"):
        shutil.copy(pocl, "vendors")
    done = run(CLUSTER, "out", OPENCL, env=env, ranks=ranks, code=2)
    assert '"Feeble Graphics 100" has no float64' in the_error(done)
    assert "has no float64" in sparsec("info", env=env).stdout


def test_without_a_driver_only_opencl_is_refused():
    env = only_drivers()
    assert "no OpenCL driver" in the_error(run(CLUSTER, "out", OPENCL, env=env, code=2))
    run(CLUSTER, "out", env=env)
    assert summary("out")["device"] == "cpu"


def test_a_device_is_chosen_by_a_part_of_its_name():
    name = sparsec("info").stdout.split("OpenCL device 0 (")[1].split(",")[0]
    done = run(CLUSTER, "out", {**OPENCL, "run.opencl_device": "Abacus"}, code=2)
    assert "Abacus" in the_error(done)
    assert name in the_error(done)
    assert name in run(CLUSTER, "out", {**OPENCL, "run.opencl_device": name[1:6]}).stdout
