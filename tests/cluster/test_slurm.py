"""The batch scripts under a real Slurm. This takes about ten minutes; private_slurm.sh runs it."""

import os
import re
import subprocess
import time
from pathlib import Path

import pytest
from support import (
    BUILD,
    CLUSTER,
    CONFIGS,
    ENDLESS,
    ODD_NAME,
    ROOT,
    checkpoint_steps,
    held_at_the_door,
    results,
    run,
    run_args,
    summary,
    wait_until,
)

SECONDS_OF_WORK = 80


@pytest.fixture(autouse=True)
def in_a_folder_with_an_odd_name(tmp_path, monkeypatch):
    (tmp_path / ODD_NAME).mkdir()
    monkeypatch.chdir(tmp_path / ODD_NAME)
    monkeypatch.setenv("SPARSEC_HOME", str(ROOT))
    monkeypatch.setenv("SPARSEC", str(BUILD / "sparsec"))
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
    monkeypatch.setenv("OMPI_MCA_mpi_yield_when_idle", "1")


def ask(*words):
    return subprocess.check_output([str(word) for word in words], text=True).strip()


def submit(script, flags, *args):
    return ask("sbatch", "--parsable", *flags.split(), ROOT / "scripts/slurm" / script, *args)


def submit_run(problem, settings, flags, script="cpu.sbatch"):
    arguments = run_args(problem, "out", settings)[1:]
    return submit(script, f"--cpus-per-task=1 {flags}", *arguments, "--fresh")


def ending_of(job):
    """Waits for it, and returns its state, exit code and number of restarts."""
    wait_until(lambda: not ask("squeue", "--noheader", "--jobs", job), seconds=1800, pause=1)
    facts = dict(re.findall(r"(\w+)=(\S*)", ask("scontrol", "show", "job", job)))
    return facts["JobState"], facts["ExitCode"], int(facts["Restarts"])


def assert_outlasts_its_job(problem, settings, flags, reason):
    job = submit_run(problem, {**settings, "run.threads": 1}, flags)
    state, code, restarts = ending_of(job)
    log = Path(f"slurm-{job}.out").read_text()
    print(log)
    assert (state, code) == ("COMPLETED", "0:0") and restarts > 0
    assert log.count(reason) == restarts
    run(problem, "unbroken", {**settings, "run.threads": 1}, ranks=2)
    assert results("out") == results("unbroken")


def test_an_nbody_run_requeues_itself_on_the_signal():
    stars = {"particles.count": 20000, "gravity.method": "tree", "run.threads": 1}
    run(CLUSTER, "trial", {**stars, **ENDLESS, "run.wall_limit": "8s"}, ranks=2, code=75)
    end = summary("trial")["time"] * SECONDS_OF_WORK / summary("trial")["seconds"]["total"]
    settings = {**stars, "time.end": end, "output.interval": end / 7}
    assert_outlasts_its_job(CLUSTER, settings, "--time=2", "received USR1")


def test_a_solve_requeues_itself_by_the_jobs_own_limit():
    # CG needs an iteration for every other point of a line, so its time goes as the square.
    def line(points):
        model = {"matrix.model": "anisotropic", "matrix.anisotropy": 1e14, "solver.rtol": 1e-3}
        solver = {"solver.method": "cg", "solver.preconditioner": "jacobi", "run.threads": 1}
        return {**model, **solver, "solver.max_iterations": points, "matrix.grid": [points, 8, 1]}

    run(CONFIGS / "poisson.toml", "trial", line(15000), ranks=2)
    points = int(15000 * (SECONDS_OF_WORK / summary("trial")["seconds"]["solve"]) ** 0.5)
    no_notice = "--time=1 --signal=USR1@0"
    assert_outlasts_its_job(CONFIGS / "poisson.toml", line(points), no_notice, "limit is near")


def test_a_cancelled_job_stays_cancelled():
    job = submit_run(CLUSTER, {**ENDLESS, "checkpoint.steps": 100}, "--ntasks-per-node=1")
    wait_until(lambda: checkpoint_steps("out"))
    ask("scancel", job)
    state, _, restarts = ending_of(job)
    assert (state, restarts) == ("CANCELLED", 0)


def test_a_job_that_made_no_step_is_not_requeued():
    with held_at_the_door("out"):
        job = submit_run(CLUSTER, ENDLESS, "")
        wait_until(lambda: f"{job}.0" in ask("squeue", "--steps"), pause=1)
        time.sleep(3)  # for the tasks to set their handlers
        ask("scancel", "--signal=USR1", job)
        time.sleep(1)
    assert ending_of(job) == ("FAILED", "76:0", 0)


def test_the_last_task_of_a_sweep_requeues_only_itself():
    config = Path("l'étude.toml")
    config.write_text(
        '[particles]\nmodel = "plummer"\ncount = 300\n[gravity]\nsoftening = 0.01\n'
        "[time]\ndt = 0.01\nend = 1\n[checkpoint]\nsteps = 50\n"
    )
    job = submit("sweep.sbatch", "--array=0-1 --cpus-per-task=1", config, "a b", "time.end", 1, 1e7)
    wait_until(lambda: checkpoint_steps("a b/1"))
    assert ending_of(f"{job}_0") == ("COMPLETED", "0:0", 0)
    ask("scancel", "--signal=USR1", f"{job}_1")
    wait_until(lambda: "resuming" in Path(f"slurm-{job}_1.out").read_text(), seconds=300)
    Path("a b/1/STOP").touch()
    assert ending_of(f"{job}_1") == ("FAILED", "76:0", 1)
    assert ending_of(f"{job}_0") == ("COMPLETED", "0:0", 0)


@pytest.mark.skipif(os.path.exists("/dev/nvidiactl"), reason="there is a real GPU")
def test_a_gpu_job_does_not_fall_back_to_the_cpu():
    job = submit_run(CLUSTER, {"particles.count": 5000}, "", script="gpu.sbatch")
    assert ending_of(job) == ("FAILED", "2:0", 0)
    assert "Slurm granted this job GPUs" in Path(f"slurm-{job}.out").read_text()
