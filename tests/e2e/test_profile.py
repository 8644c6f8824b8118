"""The closing summary, the counters and the trace."""

import json
import re
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from support import CLUSTER, CONFIGS, CUBE, results, run, sparsec, summary, the_error

POISSON = CONFIGS / "poisson.toml"
PLUMMER = CONFIGS / "plummer.toml"
TRACE = {"run.trace": "true"}


def lanes_of(path):
    """Each lane's spans, by rank and the lane's name."""
    events = json.loads(Path(path).read_text())["traceEvents"]
    names = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}
    lanes = defaultdict(list)
    for event in events:
        if event["ph"] == "X":
            lanes[event["pid"], names[event["pid"], event["tid"]]].append(event)
    return lanes


def end_of(span):
    return span["ts"] + span["dur"]


def test_the_summary_counts_each_task_and_names_the_costliest(device):
    done = run(CLUSTER, "out", {**device, "particles.count": 4000, "output.interval": 1})
    report = summary("out")
    tasks = report["queue"]["tasks"]
    assert tasks["drift"]["calls"] == report["steps"] == 40
    assert tasks["kick"]["calls"] == 80
    seconds = [task["seconds"] for task in tasks.values()]
    assert seconds == sorted(seconds, reverse=True)
    assert re.search(f"tasks took .*: {re.escape(next(iter(tasks)))} \\d+%", done.stdout)
    on_device = device["run.device"] != "cpu"
    assert ("copied" in done.stdout) == on_device
    assert (report["queue"]["bytes_to_device"] >= 4000 * 56) == on_device
    assert report["seconds"]["waiting"] == 0
    assert not Path("out/trace.json").exists()


def test_two_ranks_trace_the_halo_exchange_under_the_local_product(device):
    settings = {"matrix.grid": [64, 64, 48], "solver.preconditioner": "jacobi", **device}
    done = run(POISSON, "out", {**settings, **TRACE}, ranks=2)
    assert "waited on other ranks for" in done.stdout
    report = summary("out")
    lanes = lanes_of("out/trace.json")
    for spans in lanes.values():
        assert all(end_of(a) <= b["ts"] + 1e-3 for a, b in pairwise(spans))

    spans = [span for lane in lanes.values() for span in lane]
    waits = sum(span["dur"] for span in spans if span["name"].startswith("MPI")) / 1e6 / 2
    assert 0 < waits <= 1.5 * report["seconds"]["waiting"] + report["seconds"]["read"]
    for rank in (0, 1):
        exchanges = lanes[rank, "MPI halo exchange"]
        products = [s for s in spans if s["pid"] == rank and s["name"] == "DIA product"]
        assert len(exchanges) == len(products) > report["iterations"]
        assert {span["args"]["bytes"] for span in exchanges} == {2 * 64 * 64 * 8}
        if device["run.device"] == "cpu":  # where the order is the program's, not the clock's
            products.sort(key=end_of)
            for exchange, product in zip(exchanges, products, strict=True):
                assert exchange["ts"] < product["ts"] < end_of(exchange)
        else:
            assert {(rank, "copies to the host"), (rank, "stream 0")} <= set(lanes)


def test_a_long_trace_keeps_its_ends_and_stays_small():
    done = run(CONFIGS / "figure-eight.toml", "out", {"time.dt": 1e-4, "time.end": 8, **TRACE})
    assert "leaves out" in done.stderr
    assert Path("out/trace.json").stat().st_size < 25e6
    phases = [span["name"] for span in lanes_of("out/trace.json")[0, "phases"]]
    assert (phases[0], phases[-1]) == ("output", "finish")


@pytest.mark.parametrize("problem", [CLUSTER, CUBE], ids=["nbody", "solve"])
def test_tracing_and_serial_tasks_change_no_result(device, problem):
    run(problem, "plain", device)
    run(problem, "watched", {**device, **TRACE, "run.serial_tasks": "true"})
    assert results("plain") == results("watched")
    run(problem, "watched", device, "--fresh")
    assert [str(path) for path in Path("watched").rglob("trace.json")] == [
        "watched/previous-1/trace.json"
    ]


def test_the_trace_of_a_lone_solve_replaces_no_file():
    Path("a.mtx").write_text("%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2\n")
    Path("trace.json").write_text("mine")
    assert "trace-2.json" in sparsec("solve", "a.mtx", "--set=run.trace=true").stdout
    assert Path("trace.json").read_text() == "mine"
    assert lanes_of("trace-2.json")[0, "CPU"]
    refusal = the_error(sparsec("solve", "a.mtx", "--set=run.trace=yes", code=2))
    assert "run.trace must be true or false" in refusal


STEADY = {
    "tree": (PLUMMER, {"particles.count": 200000, "gravity.method": "tree", "time.dt": 1e-3}),
    "direct": (PLUMMER, {"particles.count": 3000, "gravity.method": "direct", "time.dt": 1e-3}),
    "cg": (POISSON, {"matrix.grid": [64, 64, 64], "solver.preconditioner": "jacobi"}),
    "amg": (POISSON, {"matrix.grid": [64, 64, 64], "solver.preconditioner": "amg"}),
}


@pytest.mark.parametrize("work", STEADY)
def test_a_steady_step_on_a_device_allocates_nothing_and_copies_only_scalars(device, work):
    if device["run.device"] == "cpu" or (device["run.device"], work) in {
        ("opencl", "tree"),
        ("opencl", "amg"),
    }:
        pytest.skip("this runs on the CPU")
    first, more = (3, 5) if work == "amg" else (70, 70)
    counters = []
    for steps in (first, first + more):
        run(STEADY[work], f"{steps}", {**device, "run.stop_after": steps}, code=76)
        report = summary(f"{steps}")
        queue, checks = report["queue"], report.get("tree", {}).get("checks", 0)
        copied = queue["bytes_to_device"] + queue["bytes_to_host"]
        counters.append([queue["allocations"], copied, checks])
    allocations, copied, checks = np.diff(counters, axis=0)[0]
    print(f"{work}: {allocations} allocations, {copied} bytes, {checks} checks in {more} steps")
    assert allocations == 0
    # A check of the tree's accuracy moves a sample of 4,096 particles, whatever their number.
    assert copied < 500 * more + 2**20 * checks
