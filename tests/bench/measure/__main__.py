"""Measures sparsec, and writes the figures into docs/performance.md."""

import argparse
import math
import os
import sys
from pathlib import Path

from . import page, runner, tree
from .commands import ROOT
from .lab import Lab
from .machine import describe
from .results import Results
from .section import NODES, Section
from .topics import SECTIONS, TABLES

PAGE = ROOT / "docs/performance.md"


def list_sections() -> int:
    for node, title in NODES.items():
        sections = [section for section in SECTIONS if section.node == node]
        print(f"{title} (--node {node}), with estimated seconds:")
        for section in sections:
            needs = f"needs {', '.join(section.needs)}" if section.needs else ""
            print(f"  {section.name:20}{section.seconds:5}  {section.kind:9}{needs}".rstrip())
    return 0


def choose(node: str, names: list[str]) -> list[Section]:
    sections = [section for section in SECTIONS if section.node == node]
    known = {word for section in sections for word in (section.name, section.kind)}
    if unknown := set(names) - known:
        sys.exit(f"error: the {NODES[node]} has no section {min(unknown)}; see --list")
    wanted = set(names or ["timed", "untimed"])
    return [section for section in sections if wanted & {section.name, section.kind}]


def run(flags: argparse.Namespace) -> int:
    build = flags.build.resolve()
    if not (build / "tests/bench/sparsec_bench").exists():
        sys.exit(f"error: {build} has no benchmarks; run scripts/test.sh, or give --build")
    machine = describe(build, flags.node, flags.quick)
    sections = choose(machine.node, flags.sections)
    complete = runner.run_all(Lab(build, machine), sections, flags.folder, 60 * flags.minutes)
    return 0 if complete else 1


def write(flags: argparse.Namespace) -> int:
    results = Results(flags.folders)
    if not results.machines:
        sys.exit("error: these folders hold no results")
    if flags.page.resolve() == PAGE and any(machine.quick for machine in results.machines):
        sys.exit("error: the figures of --quick mean nothing; give a copy of the page with --page")
    flags.page.write_text(page.rewrite(flags.page.read_text(), TABLES, results, flags.partial))
    tree.redraw(results, flags.page.with_name("tree-time-error.svg"))
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/measure.sh", description=__doc__)
    parser.add_argument("--list", action="store_true", help="name the sections of each machine")
    commands = parser.add_subparsers()

    running = commands.add_parser("run", help="measure, and save each section's raw results")
    running.add_argument("folder", type=Path, help="for the results")
    running.add_argument(
        "sections",
        nargs="*",
        default=[],
        help="names, or timed, untimed or long (default: all but long)",
    )
    running.add_argument(
        "--build",
        type=Path,
        default=Path(os.environ.get("SPARSEC_BUILD", ROOT / "build")),
        help="the folder with the programs (default: $SPARSEC_BUILD, or build)",
    )
    running.add_argument(
        "--node", choices=NODES, help="whose sections (default: gpu if it has one)"
    )
    running.add_argument("--minutes", type=float, default=math.inf, help="stop after so many")
    running.add_argument("--quick", action="store_true", help="rehearse on tiny problems")

    writing = commands.add_parser("write", help="rewrite the page's tables from saved results")
    writing.add_argument("folders", type=Path, nargs="+", help="later ones override earlier ones")
    writing.add_argument("--page", type=Path, default=PAGE)
    writing.add_argument("--partial", action="store_true", help="also write tables with gaps")

    # Only a command's own parser lets options stand between its other arguments.
    match sys.argv[1:]:
        case ["run", *words]:
            return run(running.parse_intermixed_args(words))
        case ["write", *words]:
            return write(writing.parse_intermixed_args(words))
    if not parser.parse_args().list:
        parser.error("give run, write or --list")
    return list_sections()


if __name__ == "__main__":
    sys.exit(main())
