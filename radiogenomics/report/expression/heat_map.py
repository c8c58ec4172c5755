"""Heat maps of genes by samples."""

import numpy as np
import pandas as pd

from radiogenomics.report.blocks import Picture, picture
from radiogenomics.report.page import class_colour, new_figure

MAX_ROWS, MAX_NAMED_ROWS = 1000, 50


def heat_map(values: pd.DataFrame, groups: pd.Series, caption: str) -> Picture:
    """Z-scores, with samples sorted by group and each gene placed with the group in which it is highest."""
    groups = groups.dropna().sort_values(kind="stable")
    values = values.loc[groups.index].iloc[:, :MAX_ROWS]
    scores = ((values - values.mean()) / values.std()).fillna(0)
    means = scores.groupby(groups).mean().to_numpy()
    if len(means) > 1:
        scores = scores.iloc[:, np.lexsort([-means.max(axis=0), means.argmax(axis=0)])]
    else:  # with one group, the first principal component gives the order
        samples, _, rows = np.linalg.svd(scores, full_matrices=False)
        scores = scores.iloc[np.argsort(samples[:, 0]), np.argsort(rows[0])]

    named = scores.shape[1] <= MAX_NAMED_ROWS
    figure = new_figure(8, max(3, 1.2 + 0.13 * scores.shape[1]) if named else 5)
    band, axes = figure.subplots(2, sharex=True, height_ratios=(1, 30))
    image = axes.imshow(scores.T, aspect="auto", cmap="RdBu_r", vmin=-2.5, vmax=2.5, interpolation="nearest")
    start = -0.5
    for number, (name, count) in enumerate(groups.value_counts(sort=False).items()):
        band.axvspan(start, start + count, color=class_colour(number), lw=0, label=f"{name} ({count})")
        start += count
    band.set_axis_off()
    axes.set(xticks=[], xlabel=f"{len(groups)} samples", yticks=[])
    if named:
        axes.set_yticks(range(scores.shape[1]), [str(name)[:40] for name in scores.columns], fontsize=7)
    else:
        axes.set_ylabel(f"{scores.shape[1]} rows")
    figure.legend(loc="outside upper center", ncols=5, frameon=False, fontsize=9)
    figure.colorbar(image, ax=axes, shrink=0.5, label="z-score")
    return picture(figure, caption)
