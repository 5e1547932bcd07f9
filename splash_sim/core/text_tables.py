"""Rows of text as a table, for terminals and for notebooks."""

from collections.abc import Iterable, Sequence
from html import escape

from rich.cells import cell_len


def text_table(rows: Sequence[Sequence[str]], *, right_from: int | None = None, indent: str = "") -> str:
    """Rows in aligned columns. Those from number `right_from` on align right, as numbers should."""
    # A terminal gives two cells to some characters, and none to others.
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, text: str) -> str:
        gap = " " * (widths[column] - cell_len(text))
        return text + gap if right_from is None or column < right_from else gap + text

    lines = (indent + "  ".join(padded(column, text) for column, text in enumerate(row)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)


def html_table(rows: Sequence[Sequence[str]], *, escaped: bool = False) -> str:
    """Rows as an HTML table, headings first. With `escaped`, the cells are HTML already."""

    def line(tag: str, texts: Iterable[str]) -> str:
        cells = texts if escaped else map(escape, texts)
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in cells) + "</tr>"

    return f"<table>{line('th', rows[0])}{''.join(line('td', row) for row in rows[1:])}</table>"
