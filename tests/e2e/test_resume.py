import numpy as np
import pytest
from support import (
    CLUSTER,
    CUBE,
    contents,
    diagnostics,
    results,
    run,
    snapshots,
    solution,
    summary,
    the_error,
)

either_job = pytest.mark.parametrize("problem", [CLUSTER, CUBE], ids=["nbody", "solve"])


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
