"""The figures of a model's report."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from radiogenomics.core.image import Image
from radiogenomics.model.location import CELL, LocationAtlas
from radiogenomics.model.metrics import ClassDetail, FeatureUse, Validation
from radiogenomics.report.page import CLASS_COLOURS, class_colours, figure_uri, new_figure

GREY = "#8a94a3"
MOST_FEATURES = 12
# Heights of the axial slices, in atlas millimetres.
SLICES_MM = (-22, -6, 10, 26, 42)


def _unit_square(x_label: str, y_label: str) -> tuple[Any, Any]:
    figure = new_figure(4.4, 3.9)
    axes = figure.add_subplot(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=x_label, ylabel=y_label)
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":")
    return figure, axes


def confusion_figure(detail: ClassDetail) -> str:
    counts, classes = np.array(detail.confusion), list(detail.classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    figure = new_figure(4.4, 3.9)
    axes = figure.add_subplot(xlabel="Predicted", ylabel="True")
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(classes)), classes, rotation=30, ha="right")
    axes.set_yticks(range(len(classes)), classes)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, f"{round(count, 1):g}", ha="center", va="center", color=colour)
    return figure_uri(figure)


def roc_figure(detail: ClassDetail) -> str:
    figure, axes = _unit_square("1 - specificity", "Sensitivity")
    colours = class_colours(detail.classes)
    for name, metrics in detail.per_class.items():
        label = f"{name}, AUC {metrics.auc:.2f}"
        axes.plot(np.r_[0, np.linspace(0, 1, 101)], [0, *metrics.roc], color=colours[name], label=label)
    if detail.per_class:
        axes.legend(loc="lower right", fontsize=8)
    return figure_uri(figure)


def reliability_figure(detail: ClassDetail) -> str:
    figure, axes = _unit_square("Probability given", "Share who were of that class")
    for (name, colour), bins in zip(
        class_colours(detail.classes).items(), detail.calibration.reliability, strict=True
    ):
        promised, observed, counts = np.array(bins).T
        axes.plot(promised, observed, color=colour, linewidth=1, label=name)
        axes.scatter(promised, observed, s=10 + 200 * counts / counts.sum(), color=colour)
    axes.legend(loc="upper left", fontsize=8)
    return figure_uri(figure)


def permutation_figure(validation: Validation) -> str:
    figure = new_figure(4.4, 3.9)
    axes = figure.add_subplot(
        xlabel=validation.statistic.replace("_", " ").capitalize(), ylabel="Shuffles", xlim=(0, 1.01)
    )
    edges = np.linspace(0, 1, 51).tolist()
    axes.hist(validation.permutation_null, edges, color=GREY, label="Shuffled labels")
    if validation.site and (within := validation.site.permutation_null):
        axes.hist(within, edges, histtype="step", color=CLASS_COLOURS[1], label="Shuffled within sites")
    axes.axvline(
        validation.measures[validation.statistic] or 0,
        color=CLASS_COLOURS[0],
        linewidth=2,
        label="True labels",
    )
    axes.locator_params(axis="y", integer=True)
    axes.margins(y=0.3)
    axes.legend(loc="upper left", fontsize=8)
    return figure_uri(figure)


def stability_figure(features: FeatureUse) -> str:
    frequency, final = features.frequency, features.final
    shared = len(frequency) == 2 or all(one == next(iter(frequency.values())) for one in frequency.values())
    shown = list(frequency)[:1] if shared else list(frequency)
    columns = min(len(shown), 2)
    rows = -(-len(shown) // columns)
    figure = new_figure(4 + 3 * columns, 2.8 * rows)
    for place, (name, colour) in enumerate(class_colours(shown).items(), 1):
        top = dict(list(frequency[name].items())[:MOST_FEATURES])
        axes = figure.add_subplot(rows, columns, place, xlim=(0, 1), title="" if shared else name)
        axes.barh(
            range(len(top)), list(top.values()), color=[colour if f in final[name] else GREY for f in top]
        )
        axes.set_yticks(
            range(len(top)), [f if len(f) < 45 else f"{f[:20]}...{f[-20:]}" for f in top], fontsize=8
        )
        axes.set(ylim=(MOST_FEATURES - 0.4, -0.6), xlabel="Share of folds")
    return figure_uri(figure)


def location_figure(atlas: LocationAtlas, classes: Sequence[str], anatomy: Image) -> str:
    heights = anatomy.grid.to_indices(np.array([(0, 0, z) for z in SLICES_MM]))[:, 2].round().astype(int)
    figure = new_figure(9, 1.95 * len(classes))
    panels = figure.subplots(len(classes), len(heights), squeeze=False)
    brightest = max(float(atlas.frequency.max()), 0.01)
    for (label, place), axes in np.ndenumerate(panels):
        frequency = atlas.frequency[:, :, heights[place] // CELL, label].T
        extent = (-0.5, CELL * frequency.shape[1] - 0.5, -0.5, CELL * frequency.shape[0] - 0.5)
        axes.imshow(anatomy.data[:, :, heights[place]].T, cmap="gray", origin="lower")
        overlay = axes.imshow(
            np.ma.masked_equal(frequency, 0),
            cmap="plasma",
            vmin=0,
            vmax=brightest,
            alpha=0.8,
            origin="lower",
            extent=extent,
        )
        axes.set(xticks=[], yticks=[], facecolor="black", ylabel="" if place else classes[label])
        axes.invert_xaxis()
        axes.set_title("" if label else f"z = {SLICES_MM[place]} mm", fontsize=9)
    figure.colorbar(overlay, ax=panels, shrink=0.7, label="Share of the class's tumour cores")
    return figure_uri(figure)
