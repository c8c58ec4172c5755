"""Sections made of paragraphs, lists, tables and pictures, for pages that need no template of their own."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from radiogenomics.report.page import Section, figure_uri, render

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Picture:
    uri: str
    caption: str


@dataclass(frozen=True)
class Table:
    header: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    caption: str


Block = str | list[str] | Picture | Table


def section(title: str, *blocks: Block) -> Section:
    return Section(title, render("blocks.html", blocks=blocks))


def picture(figure: Figure, caption: str) -> Picture:
    return Picture(figure_uri(figure), caption)


def table(frame: pd.DataFrame, caption: str = "", limit: int = 30) -> Table:
    """The first rows of a frame, without its index."""
    if len(frame) > limit:
        caption = f"The first {limit} of {len(frame):,} rows. {caption}"
    return Table(
        [str(name).replace("_", " ") for name in frame.columns],
        [kind.kind in "fiu" for kind in frame.dtypes],
        [list(map(_shown, row)) for row in frame.head(limit).itertuples(index=False)],
        caption,
    )


def _shown(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return f"{cell:,.0f}" if 100 <= abs(cell) < 1e9 else f"{cell:.3g}"
    return str(cell)
