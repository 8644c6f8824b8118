"""Running a command again is always safe."""

import shutil
from pathlib import Path

import pytest
from support import (
    CLUSTER,
    CONFIGS,
    CUBE,
    contents,
    results,
    run,
    snapshots,
    sparsec,
    summary,
    the_error,
)


def orbit():
    """A config with an input file of its own."""
    shutil.copy(CONFIGS / "figure-eight.txt", "bodies.txt")
    return CONFIGS / "figure-eight.toml", {"particles.file": "bodies.txt", "time.end": 0.1}


@pytest.mark.parametrize("problem", [CLUSTER, CUBE], ids=["nbody", "solve"])
def test_a_complete_run_is_left_alone_and_its_resolved_config_repeats_it(problem):
    run(problem, "out")
    before = contents("out")
    assert "already complete" in run(problem, "out", ranks=2).stdout
    assert "already complete" in sparsec("run", "out/resolved.toml").stdout
    assert contents("out") == before
    run("out/resolved.toml", "again")
    assert results("again") == results("out")


def test_another_problem_is_refused_by_name():
    run(CLUSTER, "out")
    before = contents("out")
    error = the_error(run(CLUSTER, "out", {"gravity.softening": 0.5}, ranks=2, code=2))
    assert "gravity.softening was 0.02 and is now 0.5" in error and "--fresh" in error
    assert "an N-body run" in the_error(run(CUBE, "out", code=2))
    assert contents("out") == before


def test_results_of_unknown_origin_are_refused_but_other_files_are_not():
    Path("out").mkdir()
    Path("out/slurm-1.out").write_text("a log")
    Path("out/snapshot_0000.hdf5").write_text("someone's data")
    assert "snapshot_0000.hdf5" in the_error(run(CLUSTER, "out", code=2))
    run(CLUSTER, "out", {}, "--fresh")
    assert contents("out/previous-1") == {"snapshot_0000.hdf5": b"someone's data"}
    assert Path("out/slurm-1.out").exists()


def test_fresh_moves_the_old_run_aside_except_in_a_requeued_job():
    run(CLUSTER, "out", {"run.stop_after": 5}, code=76)
    done = run(CLUSTER, "out", {}, "--fresh", env={"SLURM_RESTART_COUNT": "1"})
    assert "ignoring --fresh" in done.stderr and "resuming" in done.stdout
    before = contents("out")
    for _ in range(2):
        run(CUBE, "out", {}, "--fresh")
    assert contents("out/previous-1") == before
    assert summary("out/previous-2")["rows"] == summary("out")["rows"]


def test_an_input_in_the_folder_is_never_moved_or_replaced():
    run(CLUSTER, "out", {"run.stop_after": 5}, code=76)
    before = contents("out")
    assert "is an input" in the_error(sparsec("run", "out/resolved.toml", "--fresh", code=2))
    assert contents("out") == before
    run("out/resolved.toml", "out", {"run.stop_after": 0})
    assert contents("out")["resolved.toml"] == before["resolved.toml"]


def test_bad_input_moves_nothing_even_with_fresh():
    problem = orbit()
    run(problem, "out")
    before = contents("out")
    Path("bodies.txt").write_text("1 2 3\n")
    run(problem, "out", {}, "--fresh", code=2)
    assert contents("out") == before


def test_inputs_count_by_content_and_particles_are_not_needed_to_resume():
    problem = orbit()
    run(problem, "out", {"run.stop_after": 5}, code=76)
    Path("bodies.txt").rename("moved.txt")
    run(problem, "out", {"run.stop_after": 5, "particles.file": "moved.txt"}, code=76)
    Path("bodies.txt").write_text(Path("moved.txt").read_text().replace("0.97", "0.98"))
    assert "particles.file was" in the_error(run(problem, "out", code=2))
    Path("bodies.txt").unlink()
    run(problem, "out")
    assert summary("out")["steps"] == 200


def test_a_complete_run_names_what_it_ignores_and_restores_a_lost_solution():
    run(CLUSTER, "stars")
    assert "no effect: time.dt was" in run(CLUSTER, "stars", {"time.dt": 0.001}).stderr
    run(CUBE, "cube")
    before = results("cube")
    Path("cube/solution.hdf5").unlink()
    run(CUBE, "cube")
    assert results("cube") == before


def test_snapshots_of_an_abandoned_course_are_moved_aside():
    run(CLUSTER, "out", {"checkpoint.steps": 20, "run.stop_after": 39}, code=76)
    Path("out/checkpoint_39.hdf5").rename("out/checkpoint_39.hdf5.partial")
    abandoned = contents("out", "snapshot_000[23].hdf5")
    run(CLUSTER, "out", {"time.dt": 0.02, "time.end": 0.22})
    assert contents("out/previous-1") == abandoned
    assert [shot["Time"] for shot in snapshots("out")] == [0, 0.125, 0.22]
    assert not contents("out", "*.partial")


def test_the_accuracy_may_change_on_resume():
    run(CLUSTER, "out", {"run.stop_after": 3}, code=76)
    done = run(CLUSTER, "out", {"gravity.accuracy": 1e-4})
    assert "gravity.accuracy was 0.001 and is now 0.0001" in done.stdout + done.stderr
