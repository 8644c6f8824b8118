"""Text that comes from users, made safe for a terminal, for a page and for matplotlib."""

import html
import sys

from matplotlib import font_manager

LONGEST_LABEL = 40


def escape_code(character: str) -> str:
    # Python holds a byte of a file name that is not UTF-8 as one of these surrogates.
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()


def printable(value: object) -> str:
    return "".join(c if c.isprintable() else escape_code(c) for c in str(value))


def for_page(value: object) -> str:
    return html.escape(printable(value))


def for_figure(value: object) -> str:
    """A label that matplotlib neither parses as a formula, nor hides, nor draws as empty boxes."""
    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    text = "".join(c if font.get_char_index(ord(c)) else escape_code(c) for c in printable(value))
    if len(text) > LONGEST_LABEL:
        text = f"{text[: LONGEST_LABEL // 2]}…{text[-LONGEST_LABEL // 2 :]}"
    # A legend leaves out a label that starts with an underscore.
    guard = "\N{ZERO WIDTH SPACE}" if text.startswith("_") else ""
    return guard + text.replace("$", r"\$")


def complain(level: str, message: str) -> None:
    print(f"{level}: {printable(message)}", file=sys.stderr)
