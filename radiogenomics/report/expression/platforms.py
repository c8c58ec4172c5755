"""The report on joined platforms."""

import numpy as np
import pandas as pd

from radiogenomics.expression.matrix import fill_gaps
from radiogenomics.report.blocks import picture, section
from radiogenomics.report.page import Section, class_colour, new_figure

PLOTTED_GENES = 1000


def platform_sections(
    before: pd.DataFrame, after: pd.DataFrame, platforms: pd.Series, notes: list[str]
) -> list[Section]:
    figure, genes = new_figure(8, 4), before.var().nlargest(PLOTTED_GENES).index
    for axes, title, values in zip(figure.subplots(1, 2), ("Before", "After"), (before, after), strict=True):
        centred = fill_gaps(values[genes] - values[genes].mean()).to_numpy()
        left, lengths, _ = np.linalg.svd(centred, full_matrices=False)
        for number, name in enumerate(platforms.unique()):
            points = (left[:, :2] * lengths[:2])[platforms == name]
            axes.plot(*points.T, ".", color=class_colour(number), label=name if title == "After" else None)
        axes.set(title=title, xlabel="First component", ylabel="Second component")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    caption = (
        "After joining, the platforms should overlap. Any real difference between the cohorts is gone too."
    )
    return [section("Platforms", notes, picture(figure, caption))]
