"""run.toml and report.html, which describe every step whose results are in a folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from radiogenomics.report.page import Section, marked_synthetic, read_page, render_page

Steps = Mapping[str, Mapping[str, Any]]  # what the ledger knows of each step, the leading one first


def run_file_content(steps: Steps) -> tuple[dict[str, Any], dict[str, Any]]:
    """The steps' own sections of the settings, and their records as one."""
    settings, record = dict[str, Any](), {"command": next(iter(steps.values()))["command"]}
    for known in steps.values():
        added = known.get("record", {})
        inputs = added.get("inputs", {}) | record.get("inputs", {})
        record |= added | ({"inputs": inputs} if inputs else {})
        settings |= known.get("settings", {})
    return settings, record


def report(
    title: str, sections: Sequence[Section], steps: Steps, earlier_page: str, earlier_step: str
) -> str:
    """A page of these sections, and of the earlier page's for the steps that have no new ones.

    A section that names no step is taken to be `earlier_step`'s.
    """
    order, sections = list(steps), list(sections)
    if earlier_page:
        old_title, old = read_page(earlier_page)
        unchanged = set(order) - {section.step for section in sections}
        named = [replace(section, step=section.step or earlier_step) for section in old]
        kept = [section for section in named if section.step in unchanged]
        title = old_title if any(section.step == order[0] for section in kept) else title
        sections += kept
    sections.sort(key=lambda section: order.index(section.step) if section.step in order else len(order))
    page = render_page(title, sections)
    return (
        marked_synthetic(page)
        if any(known.get("record", {}).get("synthetic") for known in steps.values())
        else page
    )
