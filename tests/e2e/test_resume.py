import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from support import (
    CLUSTER,
    CONFIGS,
    CUBE,
    command,
    contents,
    diagnostics,
    results,
    run,
    run_args,
    snapshots,
    solution,
    summary,
    the_error,
)

either_job = pytest.mark.parametrize("problem", [CLUSTER, CUBE], ids=["nbody", "solve"])
ENDLESS = {"time.end": 1e7, "output.interval": 1e7}


def stop_from_outside(stop, ranks=1):
    """Starts a run that would never end, calls stop(process) once it is under way, and returns
    the exit code."""
    arguments = command(*run_args(CLUSTER, "out", {**ENDLESS, "checkpoint.steps": 7}), ranks=ranks)
    with subprocess.Popen(arguments, stdin=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 120
            while not list(Path("out").glob("checkpoint_*.hdf5")):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.01)
            stop(process)
            return process.wait(timeout=120)
        finally:
            process.kill()


def assert_resumes_to_the_unbroken_result(ranks=1):
    reached = max(int(path.stem.split("_")[1]) for path in Path("out").glob("checkpoint_*.hdf5"))
    settings = {**ENDLESS, "time.end": (reached + 10) * 0.01}
    assert "resuming" in run(CLUSTER, "out", settings, ranks=ranks).stdout
    run(CLUSTER, "unbroken", settings, ranks=ranks)
    assert results("out") == results("unbroken")


@either_job
@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("precision", ["double", "single"])
def test_stop_and_resume_gives_the_same_bits(problem, device, ranks, precision):
    settings = {**device, "gravity.precision": precision}
    if problem is CUBE:
        settings = {**device, "matrix.precision": precision}
        settings["solver.rtol"] = 1e-11 if precision == "double" else 1e-5
    run(problem, "unbroken", settings, ranks=ranks)
    for steps in (12, 24):
        run(problem, "out", {**settings, "run.stop_after": 12}, ranks=ranks, code=76)
        assert (summary("out")["status"], summary("out")["steps"]) == ("stopped", steps)
    run(problem, "out", settings, ranks=ranks)
    assert results("out") == results("unbroken")


def test_an_nbody_run_resumes_on_other_ranks_and_devices_to_rounding(device):
    run(CLUSTER, "unbroken")
    run(CLUSTER, "out", {**device, "run.stop_after": 17}, ranks=3, code=76)
    assert "ranks was 3 and is now 2" in run(CLUSTER, "out", ranks=2).stdout
    for resumed, unbroken in zip(snapshots("out"), snapshots("unbroken"), strict=True):
        np.testing.assert_allclose(
            resumed["Coordinates"], unbroken["Coordinates"], rtol=0, atol=1e-12
        )


@pytest.mark.parametrize("preconditioner", ["jacobi", "none"])
def test_a_solve_resumes_on_other_ranks_to_the_tolerance(device, preconditioner):
    run(CUBE, "unbroken")
    run(CUBE, "out", {**device, "run.stop_after": 30}, ranks=2, code=76)
    run(CUBE, "out", {"solver.preconditioner": preconditioner}, ranks=3)
    assert summary("out")["residual"] < 1e-11
    assert summary("out")["iterations"] < summary("unbroken")["iterations"] + 20
    np.testing.assert_allclose(
        solution("out/solution.hdf5"), solution("unbroken/solution.hdf5"), rtol=1e-9
    )


@pytest.mark.parametrize(
    ("number", "ranks", "code"),
    [
        (signal.SIGUSR1, 1, 75),
        (signal.SIGUSR1, 2, 75),
        (signal.SIGTERM, 1, 75),
        (signal.SIGINT, 1, 76),
        (signal.SIGKILL, 1, -signal.SIGKILL),
    ],
)
def test_a_signal_loses_nothing(number, ranks, code):
    assert stop_from_outside(lambda process: process.send_signal(number), ranks) == code
    assert_resumes_to_the_unbroken_result(ranks)


def test_a_stop_file_stops_one_run():
    assert stop_from_outside(lambda _: Path("out/STOP").touch()) == 76
    assert not Path("out/STOP").exists()
    assert_resumes_to_the_unbroken_result()


def test_the_wall_limit_asks_for_a_requeue():
    run(CLUSTER, "out", {**ENDLESS, "run.wall_limit": "0.3s"}, code=75)
    assert_resumes_to_the_unbroken_result()


def test_a_raised_end_goes_on_as_if_the_run_had_never_stopped():
    run(CLUSTER, "unbroken")
    run(CLUSTER, "out", {"time.end": 0.205})
    run(CLUSTER, "out")
    assert contents("out", "*.csv") == contents("unbroken", "*.csv")
    assert [shot["Time"] for shot in snapshots("out")] == [0, 0.125, 0.205, 0.25, 0.375, 0.4]
    assert results("out")["snapshot_0005.hdf5"] == results("unbroken")["snapshot_0004.hdf5"]
    assert "already reached 0.4" in the_error(run(CLUSTER, "out", {"time.end": 0.3}, code=2))


def test_a_new_step_length_starts_from_the_checkpoint():
    run(CLUSTER, "out", {"run.stop_after": 10}, code=76)
    assert "time.dt was 0.01 and is now 0.1" in run(CLUSTER, "out", {"time.dt": 0.1}).stdout
    np.testing.assert_allclose(diagnostics("out")["time"][9:], [0.09, 0.1, 0.2, 0.3, 0.4])


def test_a_finished_solve_goes_on_to_a_tighter_tolerance():
    run(CUBE, "out", {"solver.rtol": 1e-4})
    run(CUBE, "out")
    assert summary("out")["residual"] < 1e-11


def test_a_damaged_checkpoint_is_refused_and_the_one_before_serves():
    run(CLUSTER, "unbroken")
    run(CLUSTER, "out", {"checkpoint.steps": 10, "run.stop_after": 39}, code=76)
    assert sorted(contents("out", "checkpoint*")) == ["checkpoint_30.hdf5", "checkpoint_39.hdf5"]
    newest = Path("out/checkpoint_39.hdf5")
    newest.write_bytes(newest.read_bytes()[:-8] + bytes(8))
    assert "checkpoint_39.hdf5 is damaged" in the_error(run(CLUSTER, "out", code=2))
    newest.unlink()
    run(CLUSTER, "out")
    assert results("out") == results("unbroken")


def test_a_failed_write_leaves_earlier_files_whole():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (6_000_000, 6_000_000))

    cube = (CONFIGS / "poisson.toml", {"matrix.grid": [60, 60, 60], "solver.rtol": 0.5})
    run(cube, "out", {"run.stop_after": 2}, code=76)
    before = contents("out", "*.hdf5*")
    done = run(cube, "out", {"run.stop_after": 2}, code=1, preexec_fn=limit_file_size)
    assert "File too large" in the_error(done)
    assert contents("out", "*.hdf5*") == before
    assert summary("out")["status"] == "failed"
    run(cube, "out")
