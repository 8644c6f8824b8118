"""Damaged checkpoints, disks that take no more, and two jobs in one folder."""

import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from support import (
    CLUSTER,
    CONFIGS,
    CUBE,
    ENDLESS,
    ODD_NAME,
    checkpoint_steps,
    contents,
    results,
    run,
    run_args,
    started,
    summary,
    the_error,
    wait_until,
)

on_one_and_three = pytest.mark.parametrize("ranks", [1, 3])
TWO_CHECKPOINTS = {"checkpoint.steps": 10, "run.stop_after": 39}


def flip(path, at):
    damaged = bytearray(Path(path).read_bytes())
    damaged[at] ^= 0x10
    Path(path).write_bytes(damaged)


@on_one_and_three
def test_a_damaged_checkpoint_is_kept_aside_and_the_one_before_serves(ranks):
    run(CLUSTER, "unbroken", ranks=ranks)
    run(CLUSTER, "stopped", TWO_CHECKPOINTS, ranks=ranks, code=76)
    assert checkpoint_steps("stopped") == [30, 39]
    damages = {"cut": lambda path: os.truncate(path, 5000), "flipped": lambda path: flip(path, 600)}
    for folder, damage in damages.items():
        shutil.copytree("stopped", folder)
        damage(f"{folder}/checkpoint_39.hdf5")
        damaged = Path(folder, "checkpoint_39.hdf5").read_bytes()
        assert "checkpoint_39.hdf5 is damaged" in run(CLUSTER, folder, ranks=ranks).stderr
        assert Path(folder, "checkpoint_39.hdf5.damaged").read_bytes() == damaged
        assert results(folder) == results("unbroken")


@on_one_and_three
def test_with_no_whole_checkpoint_the_run_refuses_and_changes_nothing(ranks):
    run(CLUSTER, "out", TWO_CHECKPOINTS, code=76)
    flip("out/checkpoint_30.hdf5", -1)
    flip("out/checkpoint_39.hdf5", 0)
    before = contents("out")
    message = the_error(run(CLUSTER, "out", ranks=ranks, code=2))
    assert "checkpoint_39.hdf5 and checkpoint_30.hdf5 are damaged" in message
    assert contents("out") == before


def test_output_of_other_settings_is_not_overwritten_after_a_step_back():
    run(CLUSTER, "out", {"time.end": 0.1})
    run(CLUSTER, "out", {"time.dt": 0.02, "run.stop_after": 9}, code=76)
    later = contents("out", "snapshot_000[23].hdf5")
    flip("out/checkpoint_19.hdf5", -1)
    run(CLUSTER, "out", {"time.dt": 0.02})
    assert len(later) == 2 and contents("out/previous-1") == later


def test_a_newer_format_is_refused_and_not_passed_over():
    run(CLUSTER, "out", TWO_CHECKPOINTS, code=76)
    newest = Path("out/checkpoint_39.hdf5")
    newest.write_bytes(newest.read_bytes().replace(b"format version 1", b"format version 2"))
    assert "has checkpoint format 2" in the_error(run(CLUSTER, "out", code=2))
    assert checkpoint_steps("out") == [30, 39]


class SmallDisk:
    """A file system in a mount namespace, which ends with the shell that holds it."""

    def __init__(self, shell):
        self.shell = shell
        self.path = Path(f"/proc/{shell.pid}/root", Path.cwd().relative_to("/"), "disk")

    def mount(self, options):
        print(f"mount -t tmpfs -o {options} none disk; echo $?", file=self.shell.stdin, flush=True)
        return self.shell.stdout.readline().strip() == "0"

    def leave_free(self, size):
        ballast = self.path / "ballast"
        ballast.unlink(missing_ok=True)
        ballast.write_bytes(bytes(shutil.disk_usage(self.path).free - size))


@pytest.fixture
def disk():
    unshare = ["unshare", "--map-root-user", "--mount", "sh"]
    if subprocess.run(unshare, stdin=subprocess.DEVNULL, check=False).returncode != 0:
        pytest.skip("this user cannot make a mount namespace")
    Path("disk").mkdir()
    pipe = subprocess.PIPE
    with subprocess.Popen(unshare, stdin=pipe, stdout=pipe, text=True) as shell:
        small = SmallDisk(shell)
        if not small.mount("size=8m"):
            pytest.skip("this user cannot mount a file system")
        yield small


@on_one_and_three
@pytest.mark.parametrize("problem", [CLUSTER, CUBE], ids=["nbody", "solve"])
def test_a_full_disk_loses_nothing(disk, problem, ranks):
    folder, often = disk.path / "out", {"checkpoint.steps": 20}
    run(problem, "unbroken", ranks=ranks)
    run(problem, folder, {"run.stop_after": 14}, ranks=ranks, code=76)
    before = contents(folder, "*.hdf5")
    size = len(before["checkpoint_14.hdf5"])
    every_page = range(0, size, 4096 * (size // 65536 + 1))
    for free in every_page if "SPARSEC_TEST_LARGE" in os.environ else [0, size // 2]:
        disk.leave_free(free)
        message = the_error(run(problem, folder, often, ranks=ranks, code=1))
        assert "No space left on device" in message and str(folder) in message
        assert contents(folder, "*.hdf5", "*.partial") == before
    (disk.path / "ballast").unlink()
    run(problem, folder, ranks=ranks)
    assert results(folder) == results("unbroken")


@on_one_and_three
def test_a_read_only_folder_is_refused_unless_its_run_is_complete(disk, ranks):
    run(CLUSTER, disk.path / "out", {"time.end": 0.1})
    assert disk.mount("remount,ro")
    done = run(CLUSTER, disk.path / "out", {"time.end": 0.1}, ranks=ranks)
    assert "already complete" in done.stdout
    for name in ("out", "new"):
        message = the_error(run(CLUSTER, disk.path / name, ranks=ranks, code=2))
        assert f"{name}: Read-only file system" in message


def test_a_file_size_limit_leaves_earlier_files_whole():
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


def test_a_second_job_is_kept_out_of_the_folder():
    with started(*run_args(CLUSTER, ODD_NAME, ENDLESS)) as first:
        wait_until(Path(ODD_NAME, "diagnostics.csv").exists)
        message = the_error(run(CLUSTER, ODD_NAME, ENDLESS, "--fresh", ranks=3, code=2))
        assert f"{ODD_NAME} is in use by process {first.pid} on " in message
        wait_until(Path(ODD_NAME, "snapshot_0000.hdf5").exists)
        first.send_signal(signal.SIGUSR1)
        assert first.wait(timeout=120) == 75
    assert not list(Path(ODD_NAME).glob("previous-*"))


@on_one_and_three
def test_a_value_that_is_not_finite_leaves_the_last_good_checkpoint(ranks):
    # Too light to be deflected, the two meet exactly at the end of step 4.
    Path("pair.txt").write_text("1e-30 -1 0 0 1 0 0\n1e-30 1 0 0 -1 0 0\n")
    Path("pair.toml").write_text(
        '[particles]\nfile = "pair.txt"\n[gravity]\nsoftening = 0\n'
        "[time]\ndt = 0.25\nend = 2\n[checkpoint]\nsteps = 1\nkeep = 1\n"
    )
    message = the_error(run("pair.toml", "out", ranks=ranks, code=1))
    assert "step 4" in message and "particle" in message
    assert checkpoint_steps("out")[-1] == 3
    with h5py.File("out/checkpoint_3.hdf5") as file:
        np.testing.assert_array_equal(file["positions_and_masses"][:, 0], [-0.25, 0.25])


def test_a_job_whose_folder_is_taken_away_writes_no_more():
    with started(*run_args(CLUSTER, "out", ENDLESS)) as first:
        wait_until(Path("out/snapshots.xdmf").exists)
        first.send_signal(signal.SIGSTOP)
        Path("out").rename("elsewhere")
        run(CUBE, "out", {"run.stop_after": 5}, code=76)
        before = contents("out")
        first.send_signal(signal.SIGCONT)
        assert first.wait(timeout=120) == 1
    assert contents("out") == before


def test_a_killed_run_whose_checkpoints_are_gone_does_not_start_over():
    with started(*run_args(CLUSTER, "out", {**ENDLESS, "checkpoint.steps": 7})):
        wait_until(lambda: max(checkpoint_steps("out"), default=0) > 7)
    for path in Path("out").glob("checkpoint_*"):
        path.unlink()
    assert "its checkpoints are gone" in the_error(run(CLUSTER, "out", ENDLESS, code=2))


@pytest.mark.parametrize(
    ("diagonal", "below", "rhs", "code", "words"),
    [(1, -1e10, 1, 3, "overflowed at iteration"), (1e-5, 1e-6, 1e305, 1, "at iteration")],
    ids=["recurrence", "solution"],
)
def test_a_solve_that_overflows_keeps_only_finite_checkpoints(diagonal, below, rhs, code, words):
    scipy.io.mmwrite("A.mtx", scipy.sparse.diags([diagonal, below], [0, -1], (40, 40)))
    np.savetxt("b.txt", np.full(40, rhs))
    Path("A.toml").write_text(
        '[matrix]\nfile = "A.mtx"\nrhs = "b.txt"\n[checkpoint]\nsteps = 1\nkeep = 1\n'
        '[solver]\nmethod = "bicgstab"\npreconditioner = "ilu0"\n'
    )
    first, again = (run("A.toml", "out", code=code).stderr.splitlines()[-1] for _ in range(2))
    assert words in first and again == first
    for path in Path("out").glob("checkpoint_*"):
        with h5py.File(path) as file:
            assert np.isfinite(file["x"]).all() and np.isfinite(file["best_x"]).all()
