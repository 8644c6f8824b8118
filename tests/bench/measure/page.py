"""Replaces the tables between a page's markers."""

import re
import traceback
from collections.abc import Callable, Mapping

from .cells import Rows
from .machine import Machine
from .results import Results
from .section import NODES

MARKED = re.compile(r"<!-- table: ([\w-]+) -->\n.*?<!-- end -->", re.DOTALL)

Table = Callable[[Results], Rows]


def markdown(rows: Rows) -> str:
    header, *body = ("|" + "".join(f" {cell} |" if cell else " |" for cell in row) for row in rows)
    return "\n".join([header, "|" + "---|" * len(rows[0]), *body])


def caption(sources: list[Machine]) -> str:
    origins = sorted({f"{NODES[machine.node]}, commit {machine.commit}" for machine in sources})
    return f"<sub>{'; '.join(origins)}</sub>"


def rewrite(page: str, tables: Mapping[str, Table], results: Results, partial: bool) -> str:
    """A table that lacks figures keeps its old ones, unless it has some and `partial` is set."""

    def replace(match: re.Match[str]) -> str:
        name = match[1]
        results.take_notes()
        try:
            rows = tables[name](results)
        except Exception:  # one table's fault should not cost the others
            print(f"{name}: kept, as its writer FAILED\n{traceback.format_exc()}")
            return match[0]
        sources, missed = results.take_notes()
        if not sources or (missed and not partial):
            print(f"{name}: kept, as it lacks {missed[0]} ({len(missed)} in all)")
            return match[0]
        print(f"{name}: written{', with gaps' if missed else ''}")
        return f"<!-- table: {name} -->\n{markdown(rows)}\n\n{caption(sources)}\n<!-- end -->"

    return MARKED.sub(replace, page)
