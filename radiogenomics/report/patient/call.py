"""A model's call, put into a page that extract has written."""

import math
from dataclasses import dataclass

from radiogenomics.core.prediction import Driver, Prediction
from radiogenomics.report.page import class_colours, render

# Users' text is escaped, so it cannot hold these.
START, END = "<!-- call -->", "<!-- /call -->"
DRIVERS_SHOWN = 6


@dataclass(frozen=True)
class Strip:
    """A feature's value among the training patients'. Places run from 0 to 100."""

    driver: Driver
    place: float | None
    ranges: dict[str, list[float]]
    low: float
    high: float


def with_call(page: str, call: Prediction | None) -> str:
    """The page with this call in place of any earlier one. An unvalidated model's class is left out."""
    before, _, rest = page.partition(START)
    if not rest:
        return page
    if call is None:
        return "".join([before, START, "\n", render("patient/no_call.html"), END, rest.partition(END)[2]])
    strips = [_strip(driver) for driver in call.drivers[:DRIVERS_SHOWN]]
    section = render("patient/call.html", call=call, colours=class_colours(call.probabilities), strips=strips)
    return "".join([before, START, section, END, rest.partition(END)[2]])


def _strip(driver: Driver) -> Strip:
    known = {name: levels for name, levels in driver.training.items() if all(map(math.isfinite, levels))}
    own = [driver.value] if math.isfinite(driver.value) else []
    values = [*own, *(level for levels in known.values() for level in levels)]
    low, high = min(values, default=0), max(values, default=0)

    def place(value: float) -> float:
        return round(100 * (value - low) / (high - low), 1) if high > low else 50

    ranges = {name: list(map(place, levels)) for name, levels in known.items()}
    return Strip(driver, place(driver.value) if own else None, ranges, low, high)
