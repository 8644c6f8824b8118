"""Plots the tree's time against its error."""

from pathlib import Path

import matplotlib.pyplot as plt


def draw(curves: dict[int, list[tuple[float, float]]], path: Path) -> None:
    """`curves` has errors and milliseconds, by the number of particles."""
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tree"})
    figure, axes = plt.subplots(figsize=(6.4, 4), layout="constrained")
    for count, curve in sorted(curves.items(), reverse=True):
        axes.loglog(*zip(*sorted(curve), strict=True), "o-", label=f"{count:,} particles")
        for error, time in curve:
            axes.annotate(f"{time:.3g}", (error, time), xytext=(4, 5), textcoords="offset points")
    axes.set_title("One force evaluation of a Plummer sphere on a GPU")
    axes.set_xlabel("measured relative error, 99th percentile")
    axes.set_ylabel("time (ms)")
    axes.margins(0.08, 0.1)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, metadata={"Date": None, "Creator": None})
