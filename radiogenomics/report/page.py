"""The frame that every report shares."""

import base64
import re
from collections.abc import Iterable
from dataclasses import dataclass
from html import unescape
from io import BytesIO
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from radiogenomics import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
CLASS_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#999999", "#f0e442")

CASE_SECTIONS = ("Where the tumours lie", "Table of cases", "Cases, worst first")
_SECTION = re.compile(
    r'<section id="section-\d+"(?: data-step="(\w*)")?>\n<h2>(.*?)</h2>\n(.*?)\n</section>', re.DOTALL
)
_TEMPLATES = Environment(
    loader=PackageLoader("radiogenomics.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Section:
    title: str
    body: Markup
    step: str = ""  # that made it, where several share a report


def render(template: str, **values: Any) -> Markup:
    """Fill a template from report/templates. Every value is escaped."""
    return Markup(_TEMPLATES.get_template(template).render(version=__version__, **values))


def render_page(title: str, sections: list[Section]) -> str:
    """A page that needs no other file and no network."""
    return str(render("page.html", title=title, sections=sections))


def marked_synthetic(page: str) -> str:
    banner = '<p class="banner warning">Synthetic data: generated phantoms, not patients.</p>'
    return page.replace("</h1>\n", f"</h1>\n{banner}\n", 1)


def read_page(page: str) -> tuple[str, list[Section]]:
    """The title and the sections of a page from `render_page`. Users' text in it is escaped."""
    title = re.findall("<h1>(.*?)</h1>", page, re.DOTALL)[0]
    sections = [
        Section(unescape(heading), Markup(body), step or ("extract" if heading in CASE_SECTIONS else ""))
        for step, heading, body in _SECTION.findall(page)
    ]
    return unescape(title), sections


def class_colour(index: int) -> str:
    return CLASS_COLOURS[index % len(CLASS_COLOURS)]


def class_colours(classes: Iterable[str]) -> dict[str, str]:
    return {name: class_colour(index) for index, name in enumerate(classes)}


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def new_figure(width: float, height: float) -> Figure:
    """A figure of this size in inches."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def figure_png(figure: Figure) -> bytes:
    """Dollar signs in users' text stay dollar signs."""
    from matplotlib import rc_context
    from matplotlib.text import Text

    buffer = BytesIO()
    with rc_context({"text.parse_math": False}):  # for the ticks that drawing adds
        for text in figure.findobj(Text):
            text.set_parse_math(False)
        figure.savefig(buffer, format="png", dpi=130)
    return buffer.getvalue()


def figure_uri(figure: Figure) -> str:
    return data_uri(figure_png(figure), "image/png")
