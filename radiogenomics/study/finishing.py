"""The report and the record with which the expression and survival commands end."""

from collections.abc import Mapping
from pathlib import Path

from radiogenomics.core.progress import Reporter
from radiogenomics.io import layout
from radiogenomics.io.atomic import write_text
from radiogenomics.io.checksums import checksum
from radiogenomics.io.expression.matrix import matrix_files
from radiogenomics.report.page import Section, render_page


def input_checksums(inputs: Mapping[str, Path | str | None]) -> dict[str, str]:
    """The checksum of each input that was given, by its role."""
    return {role: checksum(*matrix_files(Path(path))) for role, path in inputs.items() if path}


def write_report(
    out: Path, title: str, sections: list[Section], reporter: Reporter, *, synthetic: bool = False
) -> None:
    write_text(out / layout.REPORT_FILE, render_page(title, sections, synthetic=synthetic))
    reporter.say(f"Report: {out / layout.REPORT_FILE}")
