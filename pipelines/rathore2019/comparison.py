"""The paper's tables and figures, ours beside theirs."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from radiogenomics.report.page import class_colour, new_figure

# Table 1 and Figure 2, on the 112 patients of the paper's own hospital.
PAPER = pd.DataFrame(
    {
        "Classical": (0.884, 0.819, 0.714, 0.923, 0.84),
        "Mesenchymal": (0.759, 0.784, 0.839, 0.728, 0.81),
        "Neural": (0.759, 0.769, 0.794, 0.744, 0.78),
        "Proneural": (0.821, 0.789, 0.731, 0.849, 0.82),
        "Four-way": (0.71, np.nan, np.nan, np.nan, np.nan),
    },
    index=["accuracy", "balanced_accuracy", "sensitivity", "specificity", "auc"],
)

# What the results section says of each subtype, with the nearest of Bakas's columns. He gives no surface
# areas, so volumes stand in for them.
CLAIMS = [
    ("Mesenchymal", "lower", "INTENSITY_Mean_ED_T2"),
    ("Mesenchymal", "lower", "INTENSITY_Mean_ED_FLAIR"),
    ("Mesenchymal", "lower", "ECCENTRICITY_ET"),
    ("Mesenchymal", "higher", "ECCENTRICITY_NET"),
    ("Mesenchymal", "higher", "VOLUME_ET"),
    ("Mesenchymal", "higher", "VOLUME_ED"),
    ("Mesenchymal", "higher", "VOLUME_WT"),
    ("Proneural", "lower", "INTENSITY_Mean_ET_T1Gd"),
    ("Proneural", "lower", "INTENSITY_STD_ET_T1Gd"),
    ("Neural", "higher", "INTENSITY_Mean_ED_FLAIR"),
    ("Neural", "lower", "ECCENTRICITY_NET"),
    ("Neural", "lower", "TEXTURE_GLCM_ET_T1_Contrast"),
    ("Classical", "lower", "VOLUME_ED"),
    ("Classical", "lower", "VOLUME_WT"),
]
# Panels G to J of Figure 4. The others need diffusion and perfusion, which the tables lack.
HISTOGRAMS = ("ET_FLAIR", "NET_FLAIR", "NET_T1", "NET_T2")


def summary(results: dict[str, dict[str, Any]]) -> pd.DataFrame:
    def row(title: str, metrics: dict[str, Any]) -> dict[str, Any]:
        return {
            "experiment": title,
            **{name: metrics[name] for name in ("n", "accuracy", "balanced_accuracy")},
            "interval": "{:.2f} to {:.2f}".format(*metrics["intervals"]["balanced_accuracy"]),
            "auc": metrics["auc"],
            "p": metrics["permutation_p"],
            "accuracy_of_largest_class": metrics["baselines"]["largest_class"]["accuracy"],
            "auc_of_volumes": metrics["baselines"]["volumes"]["auc"],
        }

    return pd.DataFrame([row(title, metrics) for title, metrics in results.items()])


def table_1(metrics: dict[str, Any]) -> pd.DataFrame:
    ours = {
        name: figures["own_threshold"] | {"auc": figures["auc"]}
        for name, figures in metrics["per_class"].items()
    }
    ours["Four-way"] = {name: metrics[name] for name in ("accuracy", "balanced_accuracy", "auc")}
    both = pd.concat({"paper": PAPER, "ours": pd.DataFrame(ours)}, names=["source", "measure"])
    return both.swaplevel().loc[PAPER.index].rename_axis(["measure", "source"]).reset_index()


def table_2(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Each claim beside train's test of it. q is over these claims alone, which were fixed in advance."""
    from scipy.stats import false_discovery_control

    claims = pd.DataFrame(CLAIMS, columns=["class", "paper", "feature"]).merge(comparisons)
    claims["ours"] = np.where(claims["auc"] > 0.5, "higher", "lower")
    claims["q"] = false_discovery_control(claims["p"])
    return claims[["class", "feature", "paper", "ours", "auc", "p", "q"]]


def protocols(metrics: dict[str, Any], leaky: pd.DataFrame) -> pd.DataFrame:
    honest_shuffled = np.mean(metrics["permutation_null"]) if metrics["permutation_null"] else np.nan
    rows = [
        ("inside the folds", metrics["accuracy"], metrics["balanced_accuracy"], honest_shuffled),
        ("before the folds (leaks)", *leaky.loc["true"], leaky.at["shuffled", "balanced_accuracy"]),
    ]
    columns = ["features_selected", "accuracy", "balanced_accuracy", "balanced_accuracy_on_shuffled_labels"]
    return pd.DataFrame(rows, columns=columns)


def figure_2(metrics: dict[str, Any]) -> Figure:
    figure = new_figure(5.5, 5)
    axes = figure.add_subplot(xlabel="1 - specificity", ylabel="Sensitivity")
    axes.plot([0, 1], [0, 1], ":", color="grey")
    for index, (name, figures) in enumerate(metrics["per_class"].items()):
        paper, colour = PAPER[name], class_colour(index)
        label = f"{name}: AUC {figures['auc']:.2f} (paper {paper['auc']:.2f})"
        axes.plot(np.linspace(0, 1, 101), figures["roc"], color=colour, label=label)
        axes.plot(1 - paper["specificity"], paper["sensitivity"], "*", color=colour, markersize=13)
    axes.legend(loc="lower right", fontsize=8)
    return figure


def figure_4(features: pd.DataFrame, labels: pd.Series) -> Figure:
    figure = new_figure(10, 2.8)
    for axes, name in zip(figure.subplots(1, len(HISTOGRAMS), sharey=True), HISTOGRAMS, strict=True):
        means = features.filter(regex=rf"^HISTO_{name}_Bin\d+$").groupby(labels).mean()
        for index, (subtype, shares) in enumerate(means.iterrows()):
            axes.plot(np.arange(len(shares)) + 1, shares.to_numpy(), color=class_colour(index), label=subtype)
        axes.set(title=name.replace("_", ", "), xlabel="Intensity bin")
    figure.axes[0].set_ylabel("Percent of voxels")
    figure.axes[-1].legend(fontsize=8)
    return figure
