#!/usr/bin/env python3
"""Times one direct force evaluation on one core, by sparsec and by REBOUND (pip install rebound).

Usage: compare_rebound.py [path/to/sparsec_bench]
"""

import json
import os
import random
import subprocess
import sys
import time

import rebound

COUNT = 16384
ROUNDS = 5


def rebound_rate() -> float:
    """N^2 over the time of a leapfrog step, which is one force evaluation and O(N) more."""
    simulation = rebound.Simulation()
    simulation.integrator = "leapfrog"
    simulation.softening = 0.01
    simulation.dt = 1e-6
    draw = random.Random(1)
    for _ in range(COUNT):
        simulation.add(m=1 / COUNT, x=draw.gauss(0, 1), y=draw.gauss(0, 1), z=draw.gauss(0, 1))
    simulation.steps(1)
    start = time.perf_counter()
    simulation.steps(2)
    return 2 * COUNT**2 / (time.perf_counter() - start)


def sparsec_rate(program: str, bits: int) -> float:
    case = f"direct/cpu/n:{COUNT}/bits:{bits}/potential:0/kernel:0"
    report = subprocess.check_output(
        [program, f"--benchmark_filter={case}", "--benchmark_format=json"],
        env={**os.environ, "OMP_NUM_THREADS": "1"},
    )
    return float(json.loads(report)["benchmarks"][0]["pairs"])


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else "build/tests/bench/sparsec_bench"
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    # The three take turns, so that a noisy neighbour slows them alike.
    rounds = [
        (rebound_rate(), sparsec_rate(program, 64), sparsec_rate(program, 32))
        for _ in range(ROUNDS)
    ]
    peer, double, single = (sorted(rates)[ROUNDS // 2] for rates in zip(*rounds, strict=True))
    print(f"REBOUND {rebound.__version__}: {peer / 1e9:.2f} G pairs/s")
    print(f"sparsec, double: {double / 1e9:.2f} G pairs/s, {double / peer:.1f} times as fast")
    print(f"sparsec, single: {single / 1e9:.2f} G pairs/s, {single / peer:.1f} times as fast")


if __name__ == "__main__":
    main()
