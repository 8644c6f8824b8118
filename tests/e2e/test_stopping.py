"""Signals, the stop file and time limits."""

import os
import re
import signal
import time
from pathlib import Path

import pytest
from support import (
    CLUSTER,
    ENDLESS,
    SLURM_JOB,
    checkpoint_steps,
    held_at_the_door,
    results,
    run,
    run_args,
    started,
    summary,
    wait_until,
)

ENDLESS_RUN = run_args(CLUSTER, "out", {**ENDLESS, "checkpoint.steps": 7})


def stop_from_outside(stop, ranks=1):
    """Calls stop(process) once a run is under way, and returns the exit code."""
    with started(*ENDLESS_RUN, ranks=ranks) as process:
        wait_until(lambda: checkpoint_steps("out"))
        stop(process)
        return process.wait(timeout=120)


def assert_resumes_to_the_unbroken_result(ranks=1):
    settings = {**ENDLESS, "time.end": (checkpoint_steps("out")[-1] + 10) * 0.01}
    assert "resuming" in run(CLUSTER, "out", settings, ranks=ranks).stdout
    run(CLUSTER, "unbroken", settings, ranks=ranks)
    assert results("out") == results("unbroken")


def catches(process, number):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16) >> (number - 1) & 1


def made_pipe(path):
    try:
        os.mkfifo(path)
    except FileExistsError:
        return False
    return True


@pytest.mark.parametrize(
    ("number", "ranks", "code"),
    [
        (signal.SIGUSR1, 1, 75),
        (signal.SIGUSR1, 2, 75),
        (signal.SIGTERM, 1, 75),
        (signal.SIGINT, 1, 76),
    ],
)
def test_a_signal_loses_nothing(number, ranks, code):
    assert stop_from_outside(lambda process: process.send_signal(number), ranks) == code
    assert_resumes_to_the_unbroken_result(ranks)


def test_a_second_interrupt_ends_the_run_at_once():
    with started(*ENDLESS_RUN) as process:
        wait_until(lambda: checkpoint_steps("out"))
        # Writing the summary into a pipe that nobody reads stands for a disk that hangs.
        wait_until(lambda: made_pipe("out/summary.json.partial"))
        process.send_signal(signal.SIGINT)
        wait_until(lambda: not catches(process, signal.SIGINT))
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=120) == -signal.SIGINT


def test_a_stop_file_stops_one_run():
    assert stop_from_outside(lambda _: Path("out/STOP").touch()) == 76
    assert not Path("out/STOP").exists()
    assert_resumes_to_the_unbroken_result()


def test_the_wall_limit_asks_for_a_requeue():
    run(CLUSTER, "out", {**ENDLESS, "run.wall_limit": "0.3s"}, code=75)
    assert_resumes_to_the_unbroken_result()


@pytest.mark.parametrize("source", ["variable", "squeue"])
def test_the_jobs_own_limit_is_found(source):
    if source == "variable":
        slurm = {"SLURM_JOB_END_TIME": str(int(time.time()) + 10)}
    else:
        # It lists another task of the array first.
        Path("squeue").write_text("#!/bin/sh\necho 412 4000000000; echo 41 $(($(date +%s) + 9))\n")
        Path("squeue").chmod(0o755)
        slurm = {"PATH": f"{Path.cwd()}:{os.environ['PATH']}", "SLURM_JOB_END_TIME": "1000"}
    run(CLUSTER, "out", ENDLESS, env={**SLURM_JOB, **slurm}, code=75)
    assert summary("out")["reason"] == "the job's time limit is near"
    assert_resumes_to_the_unbroken_result()


@pytest.mark.parametrize(
    ("job", "code"), [({"SLURM_JOB_ID": ""}, 75), (SLURM_JOB, 76)], ids=["alone", "slurm"]
)
def test_a_job_that_made_no_step_asks_for_no_requeue(job, code):
    with held_at_the_door("out") as door, started(*ENDLESS_RUN, env=job) as process:
        wait_until(lambda: catches(process, signal.SIGUSR1))
        process.send_signal(signal.SIGUSR1)
        door.close()
        assert process.wait(timeout=120) == code
    assert checkpoint_steps("out") == [0]
    assert_resumes_to_the_unbroken_result()
