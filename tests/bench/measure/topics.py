"""All sections, in the order in which they run, and all tables."""

from . import (
    accuracy,
    answers,
    checkpoints,
    direct,
    files,
    hermite,
    iterations,
    memory,
    multigrid,
    multigrid_peers,
    opencl,
    plots,
    products,
    published,
    ranks,
    steps,
    tasks,
    threads,
    tree,
    whole_runs,
)
from .page import Table
from .section import Section

# By importance, since a time limit cuts the last. Those with the README's figures lead.
TOPICS = [
    tree,
    direct,
    hermite,
    products,
    multigrid,
    multigrid_peers,
    iterations,
    tasks,
    published,
    checkpoints,
    opencl,
    threads,
    whole_runs,
    plots,
    files,
    steps,
    answers,
    memory,
    accuracy,
    ranks,
]

# The untimed ones stand together, so that they can run side by side.
SECTIONS: list[Section] = sorted(
    (section for topic in TOPICS for section in topic.SECTIONS),
    key=lambda section: ["timed", "untimed", "long"].index(section.kind),
)
TABLES: dict[str, Table] = {name: table for topic in TOPICS for name, table in topic.TABLES.items()}
