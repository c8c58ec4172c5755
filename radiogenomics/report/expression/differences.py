"""How classes differ, in genes and in gene sets: tables, plots and heat maps."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from radiogenomics.report.blocks import Picture, picture, section, table
from radiogenomics.report.page import Section, class_colour, new_figure
from radiogenomics.stats.gsea import running_score


def sam_section(
    title: str, summary: str, genes: pd.DataFrame, values: pd.DataFrame, sides: pd.Series
) -> Section:
    figure = new_figure(5, 4)
    axes = figure.add_subplot(xlabel="Expected d", ylabel="Observed d")
    for significant, rows in genes.groupby("significant"):
        axes.plot(
            rows["expected_d"], rows["d"], ".", markersize=3, color=class_colour(1) if significant else "0.6"
        )
    axes.axline((0, 0), slope=1, color="0.2", lw=0.8)
    return section(
        title,
        summary,
        picture(figure, "With no difference the genes would follow the line. Significant ones are orange."),
        heat_map(values[genes["gene"][:MAX_NAMED_ROWS]], sides, "The genes of largest d."),
        table(genes.drop(columns=["comparison", "expected_d"]), "All are in genes.csv.", limit=20),
    )


def gsea_section(
    title: str, summary: str, results: pd.DataFrame, metric: np.ndarray, sets: Mapping[str, np.ndarray]
) -> Section:
    figure, order = new_figure(9, 4.6), np.argsort(-metric, kind="stable")
    for number, (name, row) in enumerate(results.head(6).iterrows(), 1):
        running, hits = running_score(metric[order], np.isin(order, sets[str(name)]))
        axes = figure.add_subplot(2, 3, number, xticks=[])
        axes.plot(running, color=class_colour(0), lw=1.2)
        axes.vlines(hits, 0, 0.07, transform=axes.get_xaxis_transform(), color="0.2", lw=0.5)
        axes.axhline(0, color="0.6", lw=0.6)
        axes.set_title(f"{str(name)[:38]}\nNES {row['nes']:.2f}, q {row['q_value']:.2g}", fontsize=8)
    caption = (
        "Running scores down the ranked genes. Members (ticks) on the left are higher in the first class."
    )
    listed = results.drop(columns="leading_edge").reset_index(names="gene set")
    return section(title, summary, picture(figure, caption), table(listed, "All are in gsea.csv.", limit=20))


def ssgsea_section(scores: pd.DataFrame, labels: pd.Series | None) -> Section:
    if len(scores) < 3:
        highest = scores.T.sort_values(scores.index[0], ascending=False).reset_index(names="gene set")
        return section("Scores", table(highest, "All are in ssgsea.csv."))
    varied = scores[scores.var().nlargest(MAX_NAMED_ROWS).index]
    groups = pd.Series("All samples", scores.index) if labels is None else labels
    return section("Scores", heat_map(varied, groups, "The gene sets that vary most. All are in ssgsea.csv."))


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
