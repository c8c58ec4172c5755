"""The reports on genes and gene sets that differ."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from radiogenomics.report.blocks import picture, section, table
from radiogenomics.report.expression.heat_map import MAX_NAMED_ROWS, heat_map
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
