"""The batch scripts, with stand-ins for Slurm's commands. tests/cluster/ has the real ones."""

import os
import subprocess
from pathlib import Path

import pytest
from support import BUILD, CONFIGS, ODD_NAME, ROOT, SLURM_JOB, summary

ARRAY = {"SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": "1"}
RUN_THE_TASK = 'while [ "${1#--}" != "$1" ]; do shift; done; exec "$@"'


def batch(script, *args, srun, env=None):
    """Returns the script's exit code, and what it asked of scontrol."""
    Path("bin").mkdir()
    for name, body in {"srun": srun, "scontrol": 'echo "$@" >>asked'}.items():
        Path("bin", name).write_text(f"#!/bin/sh\n{body}\n")
        Path("bin", name).chmod(0o755)
    Path("asked").touch()
    Path(ODD_NAME).symlink_to(ROOT)
    job = {"PATH": f"bin:{os.environ['PATH']}", **SLURM_JOB, "SPARSEC_HOME": ODD_NAME}
    done = subprocess.run(
        [ROOT / "scripts/slurm" / script, *args],
        env={**os.environ, **job, "SPARSEC": str(BUILD / "sparsec"), **(env or {})},
        check=False,
    )
    return done.returncode, Path("asked").read_text()


@pytest.mark.parametrize("script", ["cpu.sbatch", "gpu.sbatch"])
@pytest.mark.parametrize("code", [0, 1, 2, 3, 75, 76, 137])
def test_only_75_is_requeued(script, code):
    asked = "requeue Incomplete 41\n" if code == 75 else ""
    assert batch(script, "my.toml", srun=f"exit {code}") == (code, asked)


def test_a_cancelled_job_is_not_requeued():
    assert batch("cpu.sbatch", "my.toml", srun="kill -TERM $PPID; exit 75") == (75, "")


def test_a_task_of_a_sweep_takes_its_value_and_requeues_only_itself():
    sweep = [CONFIGS / "planar.toml", f"{ODD_NAME} runs", "run.wall_limit", "1h", "0.001s", "2h"]
    outcome = batch("sweep.sbatch", *sweep, srun=RUN_THE_TASK, env=ARRAY)
    assert outcome == (75, "requeue Incomplete 7_1\n")
    assert summary(f"{ODD_NAME} runs/1")["reason"] == "run.wall_limit is near"


@pytest.mark.parametrize("env", [{}, ARRAY], ids=["no array", "too long an array"])
def test_a_sweep_says_which_array_it_needs(env, capfd):
    assert batch("sweep.sbatch", "my.toml", "out", "time.dt", "1", srun="", env=env) == (2, "")
    assert "--array=0-0" in capfd.readouterr().err
