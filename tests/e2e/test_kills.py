"""Runs are killed at random moments, and must end on the same bits.

SPARSEC_KILLS sets how many kills each kind of run gets on each number of ranks.
"""

import contextlib
import os
import random
import signal
import time
from pathlib import Path

import pytest
from support import CLUSTER, CONFIGS, contents, results, run, run_args, started, summary, wait_until

KILLS = int(os.environ.get("SPARSEC_KILLS", "1"))
DEVICE = {"run.device": os.environ.get("SPARSEC_KILLS_DEVICE", "cpu")}
STARS = {**CLUSTER[1], **DEVICE, "checkpoint.steps": 3, "time.end": 0.2, "output.interval": 0.045}
LONG_STEPS = {"time.dt": 0.04, "checkpoint.steps": 1, "checkpoint.wall_interval": "0.02s"}
SOLVE = {**DEVICE, "matrix.grid": [36, 30, 24], "solver.rtol": 1e-12, "checkpoint.steps": 2}
PROBLEMS = {
    "direct": (CLUSTER[0], {**STARS, "gravity.method": "direct"}),
    "tree": (CLUSTER[0], {**STARS, "gravity.method": "tree", "particles.count": 1500}),
    "adaptive": (CLUSTER[0], {**STARS, **LONG_STEPS, "time.adaptive": "true", "time.eta": 1e-3}),
    "amg": (CONFIGS / "poisson.toml", {**SOLVE, "solver.preconditioner": "amg"}),
}


def ranks_of(process, ranks):
    if ranks == 1:
        return [process.pid]
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(pid) for path in lists for pid in path.read_text().split()]


def is_writing(folder):
    return any(folder.glob("*.hdf5.partial"))


def kill_once(problem, folder, ranks, seconds, chance, in_a_write):
    """Returns False if the run was complete first."""
    lock = folder / "sparsec.lock"
    lock_before = contents(folder, lock.name)
    with started(*run_args(problem, folder), ranks=ranks) as process:

        def await_or_end(holds):
            wait_until(lambda: process.poll() is not None or holds(), pause=2e-4)

        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            await_or_end(lambda: contents(folder, lock.name) != lock_before)
            victims = ranks_of(process, ranks)
            time.sleep(chance.uniform(0, seconds / 2))
            await_or_end(lambda: not in_a_write or is_writing(folder))
            if process.poll() is None and victims:
                for pid in chance.choice([victims, [chance.choice(victims)]]):
                    os.kill(pid, signal.SIGKILL)
        code = process.wait(timeout=120)
    assert code in (0, -signal.SIGKILL, 128 + signal.SIGKILL)
    return code != 0


@pytest.mark.parametrize("kind", PROBLEMS)
@pytest.mark.parametrize("ranks", [1, 3])
def test_a_killed_run_ends_on_the_same_bits(kind, ranks):
    problem, chance = PROBLEMS[kind], random.Random(f"{kind} {ranks}")
    run(problem, "unbroken", ranks=ranks)
    seconds = summary("unbroken")["seconds"]["total"]
    kills = torn = runs = 0
    while kills < KILLS:
        runs += 1
        folder = Path(f"out-{runs}")
        for _ in range(min(chance.randint(1, 4), KILLS - kills)):
            if not kill_once(problem, folder, ranks, seconds, chance, in_a_write=kills % 2 == 0):
                break
            kills += 1
            torn += is_writing(folder)
        run(problem, folder, ranks=ranks)
        assert results(folder) == results("unbroken")
        assert contents(folder, "*.xdmf") == contents("unbroken", "*.xdmf")
        assert not contents(folder, "*.partial", "*.lock", "*.damaged")
    print(f"\n{kind} on {ranks}: {kills} kills in {runs} runs, {torn} left a file half written")
