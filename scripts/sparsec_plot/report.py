"""The page. It holds its pictures, style and script, so it can be sent on as one file."""

import base64
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from .facts import FIELDS, facts_of, status_of
from .gallery import MARK, Picture, frame_milliseconds
from .run import Run
from .text import for_page

HERE = Path(__file__).parent


def image_tag(picture: Picture, frame: bytes, is_hidden: bool = False) -> str:
    form = "png" if frame.startswith(b"\x89PNG") else "jpeg"
    source = f"data:image/{form};base64,{base64.b64encode(frame).decode()}"
    width, height = picture.size
    return (
        f'<img alt="{for_page(picture.title)}" width="{width}" height="{height}"'
        f'{" hidden" * is_hidden} src="{source}">'
    )


def still(picture: Picture) -> str:
    """In a narrow window it scrolls, where it would otherwise become too small to read."""
    image, least = image_tag(picture, picture.frames[0]), picture.size[0] // 2
    return f'<div class="wide"><div style="min-width: {least}px">{image}</div></div>'


def player(picture: Picture) -> str:
    count = len(picture.frames)
    images = "\n".join(image_tag(picture, frame, k > 0) for k, frame in enumerate(picture.frames))
    return f"""<div class="player" data-pause="{frame_milliseconds(count)}"
 style="max-width: {picture.size[0]}px">
{images}
<div class="controls"><button type="button">Play</button>
<input type="range" aria-label="Frame" min="0" max="{count - 1}" value="0">
<output>1 / {count}</output></div></div>"""


def section(picture: Picture) -> str:
    body = player(picture) if len(picture.frames) > 1 else still(picture)
    return f"""<section><h2>{for_page(picture.title)}</h2>
<figure>{body}<figcaption>{for_page(picture.caption)}</figcaption></figure></section>"""


def table(runs: list[Run], columns: list[dict[str, str]], keys: Iterable[str]) -> str:
    """A row for each key that some run has, and a column for each run."""
    rows = [
        f'<tr><th scope="row">{for_page(key)}</th>'
        + "".join(f"<td>{for_page(column.get(key, '–'))}</td>" for column in columns)
        for key in keys
        if any(key in column for column in columns)
    ]
    if len(runs) > 1:
        rows.insert(0, "<tr><td>" + "".join(f"<th>{for_page(run.name)}</th>" for run in runs))
    return '<div class="wide"><table>\n' + "\n".join(rows) + "\n</table></div>"


def standing(run: Run, is_named: bool) -> str:
    name = f"<b>{for_page(run.name)}</b> " if is_named else ""
    notes = "".join(f'<p class="note">{name}{for_page(note)}</p>' for note in run.notes)
    status = for_page(run.summary["status"])
    return f'<p class="status" data-status="{status}">{name}{for_page(status_of(run))}</p>{notes}'


def facts_section(runs: list[Run]) -> str:
    facts = [facts_of(run) for run in runs]
    if len(runs) > 1:
        return table(runs, facts, (name for name, _ in FIELDS.values()))
    items = (
        f"<div><dt>{name}</dt><dd>{for_page(text)}</dd></div>" for name, text in facts[0].items()
    )
    return f"<dl>{''.join(items)}</dl>"


def settings_section(runs: list[Run]) -> str:
    settings = [run.settings for run in runs]
    keys = sorted({key for column in settings for key in column})
    everything = table(runs, settings, keys)
    if len(runs) == 1:
        return f'<section class="settings"><h2>Settings</h2>{everything}</section>'
    differing = [key for key in keys if len({column.get(key) for column in settings}) > 1]
    return f"""<section class="settings"><h2>Settings that differ</h2>
{table(runs, settings, differing) if differing else "<p>None.</p>"}
<details><summary>All settings</summary>{everything}</details></section>"""


def page(runs: list[Run], pictures: list[Picture]) -> str:
    title = for_page(runs[0].name) if len(runs) == 1 else f"Comparison of {len(runs)} runs"
    versions = ", ".join(sorted({for_page(run.summary.get("version", "")) for run in runs}))
    return f"""<!DOCTYPE html>
<!-- {MARK} -->
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · sparsec</title><link rel="icon" href="data:,">
<style>{(HERE / "report.css").read_text("utf-8")}</style></head>
<body><header><h1>{title}</h1>
{"".join(standing(run, len(runs) > 1) for run in runs)}
{facts_section(runs)}</header>
<main>{"".join(map(section, pictures))}
{settings_section(runs)}</main>
<footer>Run by sparsec {versions}; drawn {datetime.now().astimezone():%Y-%m-%d %H:%M %z}.</footer>
<script>{(HERE / "player.js").read_text("utf-8")}</script></body></html>
"""
