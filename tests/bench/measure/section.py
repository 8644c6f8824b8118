"""The unit of measuring: what is chosen by name, saved, timed out or skipped as one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from .lab import Lab

NODES = {"gpu": "GPU node", "small": "small node"}

# Raw JSON, under keys that are unique among all the sections of a node.
Records = Iterator[tuple[str, Any]]


@dataclass(frozen=True)
class Section:
    name: str
    node: Literal["gpu", "small"]
    seconds: int  # expected on that node; it sets the time limit
    measure: Callable[["Lab"], Records]
    # Untimed sections may run side by side. The others run alone, and long ones only on request.
    kind: Literal["timed", "untimed", "long"] = "timed"
    needs: tuple[str, ...] = ()  # as Lab.has knows them
