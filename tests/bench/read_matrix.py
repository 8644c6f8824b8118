#!/usr/bin/env python3
"""Times the reading of large matrix files, and measures each rank's peak memory.

Usage: read_matrix.py [--program path/to/sparsec] [--megabytes 1000] [--digits 16] [--ranks 1 2 4]

It runs `sparsec info`, which reads a matrix and then, if it is square, examines it. The general
matrices have one column to spare, so their times are those of reading alone. The files go to a
temporary folder, one at a time, and are read from the page cache unless marked cold.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SIDE = 100  # of a grid's square layers, on which the matrix is a 7-point stencil
# Whether symmetric, and whether by columns. The last is the one that is converted to HDF5.
ORDERS = {
    "symmetric, by columns": (True, True),
    "symmetric, by rows": (True, False),
    "general, by columns": (False, True),
    "general, by rows": (False, False),
}


@dataclass
class Cost:
    wall: float
    cpu: float  # of all ranks together
    peak_megabytes: float  # of the largest rank


def write_market(
    path: Path, megabytes: float, digits: int, symmetric: bool, by_columns: bool
) -> None:
    steps = [-SIDE * SIDE, -SIDE, -1, 0, 1, SIDE, SIDE * SIDE]
    if symmetric:
        steps = steps[3:] if by_columns else steps[:4]
    values = [f"{random.uniform(-1, 1):.{digits}g}" for _ in range(4099)]
    rows = int(megabytes * 1e6 / (19 + digits) / len(steps))
    entries = sum(max(rows - abs(step), 0) for step in steps)
    line = "{1} {0} {2}\n" if by_columns else "{0} {1} {2}\n"
    with path.open("w") as file:
        symmetry = "symmetric" if symmetric else "general"
        file.write(f"%%MatrixMarket matrix coordinate real {symmetry}\n")
        file.write(f"{rows} {rows if symmetric else rows + 1} {entries}\n")
        file.writelines(
            line.format(k, k + step, values[(7 * k + step) % len(values)])
            for k in range(1, rows + 1)
            for step in steps
            if 1 <= k + step <= rows
        )


def report_rank(command: list[str]) -> None:
    """Runs as each rank, around the program."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, close_fds=False)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(1)
    cost = [time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3]
    os.write(sys.stdout.fileno(), f"{json.dumps(cost)}\n".encode())


def forget(path: Path) -> None:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def measure(
    program: str, path: Path, ranks: int, threads: int, cold: bool = False, rounds: int = 3
) -> Cost:
    """The run that took the least CPU time."""
    launcher = ["mpirun", "-n", str(ranks), "--bind-to", "none"] if ranks > 1 else []
    command = [*launcher, sys.executable, __file__, "--rank", program, "info", str(path)]
    costs = []
    for _ in range(rounds):
        if cold:
            forget(path)
        printed = subprocess.check_output(
            command, env={**os.environ, "OMP_NUM_THREADS": str(threads)}
        )
        walls, cpus, peaks = zip(*map(json.loads, printed.splitlines()), strict=True)
        costs.append(Cost(max(walls), sum(cpus), max(peaks)))
    return min(costs, key=lambda cost: cost.cpu)


def report(title: str, program: str, path: Path, rank_counts: list[int]) -> None:
    megabytes = path.stat().st_size / 1e6
    print(f"{title}, {megabytes:.0f} MB")
    for ranks, threads in [(1, 2), *((ranks, 1) for ranks in rank_counts)]:
        cost = measure(program, path, ranks, threads)
        print(
            f"  {ranks} x {threads} threads: {cost.wall:.2f} s, {cost.cpu:.2f} s of CPU, "
            f"{megabytes / cost.cpu:.0f} MB per CPU second, peak {cost.peak_megabytes:.0f} MB",
            flush=True,
        )


def plain_read_seconds(path: Path, cold: bool) -> float:
    """Into fresh memory, as any loader must."""
    if cold:
        forget(path)
    start = time.perf_counter()
    path.read_bytes()
    return time.perf_counter() - start


def main() -> None:
    if sys.argv[1:2] == ["--rank"]:
        report_rank(sys.argv[2:])
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/sparsec")
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--digits", type=int, default=16, help="of each value")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4])
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        text, binary = Path(folder, "a.mtx"), Path(folder, "a.h5")
        for title, order in ORDERS.items():
            write_market(text, flags.megabytes, flags.digits, *order)
            report(title, flags.program, text, flags.ranks)
        subprocess.check_output([flags.program, "convert", text, binary])
        report("the same as HDF5", flags.program, binary, flags.ranks)
        print(f"  1 x 1 threads, cold: {measure(flags.program, binary, 1, 1, True).wall:.2f} s")
        for cold in (False, True):
            seconds = min(plain_read_seconds(binary, cold) for _ in range(3))
            print(f"  a plain read{', cold' if cold else ''}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
