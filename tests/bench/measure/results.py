"""Saved records, as the tables read them. It notes which were read, and which were missed."""

import json
import math
import re
import statistics
from pathlib import Path
from typing import Any

from .machine import Machine


class Node:
    """The records of one machine. A field is a path with dots, as in seconds.force."""

    def __init__(self) -> None:
        self.records: dict[str, tuple[Machine, Any]] = {}
        self.sources: list[Machine] = []
        self.missed: list[str] = []

    def value(self, key: str, field: str, otherwise: Any) -> Any:
        """Of a record that is a list of repetitions, the median."""
        try:
            machine, record = self.records[key]
            values = record if isinstance(record, list) else [record]
            for name in field.split("."):
                values = [value[name] for value in values]
        except KeyError:
            self.missed.append(f"{field} of {key}")
            return otherwise
        self.sources.append(machine)
        return statistics.median_low(values) if len(values) > 1 else values[0]

    def __call__(self, key: str, field: str) -> float:
        return float(self.value(key, field, math.nan))

    def text(self, key: str, field: str) -> str:
        return str(self.value(key, field, "n/a"))


class Results:
    def __init__(self, folders: list[Path]) -> None:
        self.gpu, self.small = Node(), Node()
        self.nodes = {"gpu": self.gpu, "small": self.small}
        self.machines: list[Machine] = []
        for path in (path for folder in folders for path in sorted(folder.glob("*.jsonl"))):
            # A section that was ended may have left half a line.
            lines = [json.loads(line) for line in path.read_text().split("\n")[:-1]]
            if lines:
                machine = Machine(**lines[0])
                self.machines.append(machine)
                self.nodes[machine.node].records |= {k: (machine, v) for k, v in lines[1:]}

    @property
    def card(self) -> str:
        """The GPU's short name, such as H100."""
        names = [machine.gpu for machine in self.machines if machine.gpu]
        match = re.search(r"\b[A-Z]+\d+\b", names[-1]) if names else None
        return match[0] if match else "GPU"

    def take_notes(self) -> tuple[list[Machine], list[str]]:
        """The machines of the records read since the last call, and what was missed."""
        sources, missed = self.gpu.sources + self.small.sources, self.gpu.missed + self.small.missed
        for node in self.nodes.values():
            node.sources, node.missed = [], []
        return sources, missed
