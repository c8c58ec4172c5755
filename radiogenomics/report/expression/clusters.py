"""The reports of how samples group: by cluster, and by platform."""

import numpy as np
import pandas as pd

from radiogenomics.expression.clustering.consensus import Consensus
from radiogenomics.expression.matrix import fill_gaps
from radiogenomics.report.blocks import Picture, picture, section, table
from radiogenomics.report.expression.differences import heat_map
from radiogenomics.report.page import Section, class_colour, new_figure

MAPS_PER_ROW = 4


def cluster_sections(
    results: list[Consensus], best: Consensus, values: pd.DataFrame, stability: pd.DataFrame, notes: list[str]
) -> list[Section]:
    caption = (
        "A good k has few ambiguous pairs (together in 10 to 90% of runs) and a cophenetic correlation "
        "near 1. Core samples stay with their cluster in at least 80% of runs."
    )
    clusters = ("C" + best.samples["cluster"].astype(str)).set_axis(values.index)
    genes = heat_map(values, clusters, "The genes that were clustered on.")
    return [
        section("Stability", notes, table(stability, caption), _consensus_maps(results)),
        section(f"The clusters at k = {best.k}", _silhouettes(best), genes),
    ]


def _consensus_maps(results: list[Consensus]) -> Picture:
    rows, columns = -(-len(results) // MAPS_PER_ROW), min(len(results), MAPS_PER_ROW)
    figure = new_figure(2.3 * columns + 1, 2.6 * rows)
    for number, result in enumerate(results, 1):
        axes = figure.add_subplot(rows, columns, number, title=f"k = {result.k}", xticks=[], yticks=[])
        image = axes.imshow(result.matrix[np.ix_(result.order, result.order)], cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(image, ax=figure.axes, shrink=0.7, label="Share of runs together")
    return picture(
        figure, "Samples against samples. Real clusters are solid squares with white between them."
    )


def _silhouettes(result: Consensus) -> Picture:
    figure = new_figure(8, 2.4)
    axes = figure.add_subplot(ylabel="Silhouette", xlabel="Samples", xticks=[])
    ordered = result.samples.sort_values(
        ["cluster", "silhouette"], ascending=[True, False], ignore_index=True
    )
    for cluster, rows in ordered.groupby("cluster"):
        edges = np.arange(rows.index[0], rows.index[-1] + 2)
        axes.stairs(
            rows["silhouette"], edges, fill=True, color=class_colour(cluster - 1), label=f"C{cluster}"
        )
    figure.legend(loc="outside upper center", ncols=10, frameon=False)
    return picture(figure, "On consensus distances. A sample near or below zero lies between clusters.")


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
