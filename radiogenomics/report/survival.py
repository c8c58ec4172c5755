"""The report on survival."""

from typing import TYPE_CHECKING

import pandas as pd

from radiogenomics.report.blocks import Picture, section, table
from radiogenomics.report.page import Section, class_colour, data_uri, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def survival_figure(curves: pd.DataFrame, time: str, p_value: float) -> Figure:
    """Kaplan-Meier curves above the numbers at risk."""
    groups = list(curves.groupby("group", sort=False))
    figure = new_figure(7.5, 4.4 + 0.22 * len(groups))
    axes, counts = figure.subplots(2, sharex=True, height_ratios=(3.6, 0.1 + 0.22 * len(groups)))
    end = curves["time"].max() or 1
    axes.set(xlim=(-0.04 * end, 1.04 * end), ylim=(0, 1.03), ylabel="Share without the event")
    ticks = [tick for tick in axes.get_xticks() if 0 <= tick <= end]
    for number, (name, curve) in enumerate(groups):
        colour, times = class_colour(number), [0, *curve["time"]]
        axes.step(times, [1, *curve["survival"]], where="post", color=colour, label=f" {name}")
        if len(groups) <= 4:
            bounds = ([1, *curve[bound]] for bound in ("ci_lower", "ci_upper"))
            axes.fill_between(times, *bounds, step="post", color=colour, alpha=0.12, lw=0)
        censored = curve[curve["censored"] > 0]
        axes.plot(censored["time"], censored["survival"], "|", color=colour, markersize=5)
        for tick in ticks:
            at_risk = max(curve["at_risk"][curve["time"] >= tick], default=0)
            counts.text(tick, number, str(at_risk), ha="center", va="center", color=colour)
    axes.legend(frameon=False, title=f"Log-rank p = {p_value:.2g}")
    axes.spines[["top", "right"]].set_visible(False)
    counts.set(xticks=ticks, xlabel=time, ylim=(len(groups) - 0.4, -0.6))
    counts.set_yticks(range(len(groups)), [str(name)[:25] for name, _ in groups])
    counts.set_title("At risk", loc="left", fontsize=10)
    counts.tick_params(axis="y", length=0)
    counts.spines[["top", "right", "left"]].set_visible(False)
    return figure


def survival_sections(png: bytes, groups: pd.DataFrame, cox: pd.DataFrame, notes: list[str]) -> list[Section]:
    curves = Picture(
        data_uri(png, "image/png"), "Ticks mark patients whose follow-up ended. Bands are 95% intervals."
    )
    caption = (
        "Efron's method for ties; 95% intervals. A ratio above 1 means earlier events. "
        "The model assumes a constant ratio: distrust it if the curves cross."
    )
    return [
        section("Summary", notes),
        section("Kaplan-Meier", curves, table(groups, "An empty median was not reached.")),
        section("Cox model", table(cox.drop(columns=["coefficient", "standard_error"]), caption, limit=100)),
    ]
