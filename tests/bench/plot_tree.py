#!/usr/bin/env python3
"""Plots the tree's time against its error, from the benchmarks' JSON.

Usage: plot_tree.py RESULTS.json FIGURE.svg
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt

CASE = re.compile(r"tree/cuda_plummer/log2n:(\d+)/digits:\d")


def curves(results: Path) -> dict[int, list[tuple[float, float]]]:
    """Errors and milliseconds by log2 of the particle count, for counts with several."""
    points = defaultdict(list)
    for run in json.loads(results.read_text())["benchmarks"]:
        if case := CASE.match(run["name"]):
            points[int(case[1])].append((run["p99"], run["real_time"]))
    return {size: sorted(curve) for size, curve in points.items() if len(curve) > 1}


def main() -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tree"})
    figure, axes = plt.subplots(figsize=(6.4, 4), layout="constrained")
    for size, curve in sorted(curves(Path(sys.argv[1])).items(), reverse=True):
        axes.loglog(*zip(*curve, strict=True), "o-", label=f"{2**size:,} particles")
        for error, time in curve:
            axes.annotate(f"{time:.3g}", (error, time), xytext=(4, 5), textcoords="offset points")
    axes.set_title("One force evaluation of a Plummer sphere on a GPU")
    axes.set_xlabel("measured relative error, 99th percentile")
    axes.set_ylabel("time (ms)")
    axes.margins(0.08, 0.1)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(sys.argv[2], metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
