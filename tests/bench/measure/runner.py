"""Runs each section in a process group of its own, so that it can fail or be ended alone.

A section leaves NAME.log, with all that its commands printed, and NAME.jsonl: a line that describes
the machine, and then one for each record, written as soon as it is measured.
"""

import contextlib
import json
import multiprocessing
import os
import signal
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from .lab import Lab
from .section import NODES, Section

CORES_PER_LANE = 4  # of the sections that run side by side
GRACE = 3  # seconds in which mpirun can end its ranks


def work(lab: Lab, section: Section, stem: Path, cores: list[int], scratch: str) -> None:
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.sched_setaffinity(0, cores)
    with stem.with_suffix(".log").open("w") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.environ["TMPDIR"] = tempfile.tempdir = scratch
    if section.kind == "untimed":  # where ranks may outnumber the cores
        os.environ.update(OMPI_MCA_mpi_yield_when_idle="1")
    with stem.with_suffix(".jsonl").open("w", buffering=1) as file:
        print(json.dumps(asdict(lab.machine)), file=file)
        for record in section.measure(lab):
            print(json.dumps(record), file=file)
    if lab.failures:
        sys.exit(f"no result from {', '.join(lab.failures)}")


class Job:
    def __init__(self, lab: Lab, section: Section, folder: Path, cores: list[int]) -> None:
        self.section, self.cores = section, cores
        self._stem = folder / f"{section.node}-{section.name}"
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._start = time.monotonic()
        self._process = multiprocessing.get_context("fork").Process(
            target=work, args=(lab, section, self._stem, cores, self._scratch.name)
        )
        self._process.start()

    def is_over(self) -> bool:
        overdue = time.monotonic() - self._start > 3 * self.section.seconds + 30
        return overdue or not self._process.is_alive()

    def finish(self) -> bool:
        """Ends what still runs, reports, and says whether the section is complete."""
        code = self._process.exitcode
        took = f"{time.monotonic() - self._start:.0f} s"
        if code is None:
            assert self._process.pid
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGTERM)
                time.sleep(GRACE)
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
            outcome = f"CUT SHORT after {took}"
        elif code != 0:
            tail = self._stem.with_suffix(".log").read_text(errors="replace").splitlines()[-1:]
            outcome = f"FAILED after {took}: {''.join(tail)[:300]}"
        else:
            outcome = f"done in {took}"
        self._process.join()
        self._scratch.cleanup()
        report(self.section, outcome)
        return code == 0


def report(section: Section, outcome: str) -> None:
    print(f"{section.name}: {outcome}", flush=True)


def run_all(lab: Lab, sections: list[Section], folder: Path, seconds: float) -> bool:
    """Starts the sections in order. Returns whether all that can run here are complete."""
    deadline = time.monotonic() + seconds
    folder.mkdir(parents=True, exist_ok=True)
    print(f"{NODES[lab.machine.node]}, commit {lab.machine.commit}\n{lab.machine.info}", flush=True)
    cores = sorted(os.sched_getaffinity(0))
    starts = range(0, max(len(cores) - CORES_PER_LANE, 0) + 1, CORES_PER_LANE)
    lanes = [cores[start : start + CORES_PER_LANE] for start in starts]

    waiting = []
    for section in sections:
        needs = ("a GPU", *section.needs) if section.node == "gpu" else section.needs
        if lacking := [need for need in needs if not lab.has(need)]:
            report(section, f"skipped, as it needs {' and '.join(lacking)}")
        else:
            waiting.append(section)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the jobs are ended too
    jobs: list[Job] = []
    outcomes = []
    try:
        while (waiting or jobs) and time.monotonic() < deadline:
            for job in [job for job in jobs if job.is_over()]:
                jobs.remove(job)
                outcomes.append(job.finish())
            busy = {core for job in jobs for core in job.cores}
            places = lanes if waiting and waiting[0].kind == "untimed" else [cores]
            free = [place for place in places if busy.isdisjoint(place)]
            if waiting and free:
                jobs.append(Job(lab, waiting.pop(0), folder, free[0]))
            else:
                time.sleep(0.1)
    finally:
        outcomes += [job.finish() for job in jobs]
    for section in waiting:
        report(section, "NOT STARTED, for lack of time")
    return all(outcomes) and not waiting
