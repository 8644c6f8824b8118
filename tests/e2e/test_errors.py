"""Bad input gives one message, with its place, on any number of ranks."""

import os
import resource
from pathlib import Path

import pytest
from support import CLUSTER, CUBE, has_gpu, is_sanitized, run, sparsec, the_error

NBODY = "[particles]\nfile = 'in.txt'\n[gravity]\nsoftening = 0.1\n[time]\ndt = 1\nend = 1\n"
SOLVE = "[matrix]\nfile = 'in.txt'\n"
ROWS = "1 0 0 0 0 0 0\n" * 30
ENTRIES = "%%MatrixMarket matrix coordinate real general\n2 2 30\n" + "1 1 1\n" * 28


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(
    ("config", "text", "expected"),
    [
        (NBODY.replace("softening", "softning"), ROWS, "run.toml:4: unknown key gravity.softning"),
        (NBODY.replace("in.txt", "gone.txt"), ROWS, "run.toml:2: cannot read"),
        (NBODY.replace("dt = 1", "dt = nan"), ROWS, "run.toml:6: time.dt must be"),
        (NBODY, ROWS + "1 0 0\n" + ROWS + "1\n", "in.txt:31: this row has 3 values"),
        (NBODY, ROWS + "1 0 NaN 0 0 0 0\n", 'in.txt:31: y is "NaN"'),
        (SOLVE, ENTRIES + "2 2\n2 2 1\n", "in.txt:31: expected"),
        (SOLVE, ENTRIES + "2 2 nan\n2 2 1\n", 'in.txt:31: the value is "nan"'),
    ],
    ids=["key", "file", "nan-setting", "short-row", "nan-row", "short-entry", "nan-entry"],
)
def test_bad_input_gives_exit_2_and_writes_nothing(config, text, expected, ranks):
    Path("run.toml").write_text(config)
    Path("in.txt").write_text(text)
    assert expected in the_error(sparsec("run", "run.toml", ranks=ranks, code=2))
    assert expected in the_error(sparsec("check", "run.toml", code=2))
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["walk"],
        ["run"],
        ["run", "gone.toml"],
        ["solve", "gone.mtx"],
        ["info", "."],
        ["solve", "a.mtx", "--rtol", "small"],
    ],
)
def test_bad_flags_give_exit_2(flags):
    assert the_error(sparsec(*flags, code=2))


def test_a_size_that_cannot_fit_is_refused_beforehand():
    assert "memory" in the_error(run(CLUSTER, "out", {"particles.count": 10**15}, code=2))
    assert "memory" in the_error(run(CUBE, "out", {"matrix.grid": [10**9] * 3}, code=2))


def test_a_gpu_that_was_asked_for_is_never_done_without():
    hidden = {"CUDA_VISIBLE_DEVICES": ""} if has_gpu() else {}
    assert "no usable GPU" in the_error(
        run(CLUSTER, "out", {"run.device": "cuda"}, code=2, env=hidden)
    )
    large = {"particles.count": 5000}
    granted = {**hidden, "SLURM_JOB_GPUS": "0"}
    assert "Slurm granted" in the_error(run(CLUSTER, "out", large, code=2, env=granted))


@pytest.mark.parametrize("failing", [[2], [1, 3], [0, 1, 2, 3]], ids=["one", "some", "all"])
def test_an_error_on_any_ranks_ends_them_all_with_one_message(failing):
    done = sparsec(*failing, program="tests/sparsec_failing_ranks", ranks=4, code=1)
    assert f"the disk of rank {failing[0]} is on fire" in the_error(done)


def test_an_error_while_messages_travel_is_still_reported():
    done = sparsec("sending", 1, program="tests/sparsec_failing_ranks", ranks=2, code=1)
    assert "the disk of rank 1 is on fire" in the_error(done)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("formats/a2.mtx", "a2.mtx:9: row 0"),
        ("formats/e05r0000.mtx", "declares only 5929"),
        ("formats/a0.mtx", "0 by 0"),
    ],
)
def test_published_files_that_cannot_be_solved_say_why(data, name, expected):
    assert expected in the_error(sparsec("solve", data / name, code=2))


@pytest.mark.parametrize("source", ["model", "matrix file", "resume"])
def test_a_limit_on_the_process_counts_as_its_memory(source):
    if is_sanitized():
        pytest.skip("AddressSanitizer cannot start under a limit")
    problem, settings = CLUSTER, {"particles.count": 2_000_000}
    if source == "matrix file":
        # A file with holes is long enough for its header, and takes no room.
        Path("A.mtx").write_text("%%MatrixMarket matrix coordinate real general\n9 9 20000000\n")
        os.truncate("A.mtx", 200_000_000)
        Path("A.toml").write_text('[matrix]\nfile = "A.mtx"\n')
        problem, settings = "A.toml", {}
    if source == "resume":
        problem, settings = CUBE, {"solver.method": "gmres", "solver.restart": 3000}
        run(CUBE, "out", {"run.stop_after": 1}, code=76)

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28))

    done = run(problem, "out", {**settings, "run.device": "cpu"}, code=2, preexec_fn=limit_memory)
    assert "of memory and has 256 MiB" in the_error(done)
