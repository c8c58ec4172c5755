"""From the public TCGA files to Rathore's tables and figures, ours beside theirs."""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd

import radiogenomics
from pipelines.rathore2019 import comparison, experiments
from pipelines.rathore2019.inputs import read_bakas, read_clinical
from pipelines.rathore2019.leak import leaky_scores
from radiogenomics import Terminal
from radiogenomics.io.files import write_bytes, write_text
from radiogenomics.io.tables.frames import to_numbers
from radiogenomics.io.tables.ours import write_table
from radiogenomics.report.blocks import picture, section, table
from radiogenomics.report.page import figure_png, render_page


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m pipelines.rathore2019", description=__doc__)
    parser.add_argument("--features", type=Path, nargs="+", required=True, help="Bakas's GBM and LGG tables")
    parser.add_argument("--clinical", type=Path, required=True, help="Ceccarelli's Table S1")
    parser.add_argument(
        "--expression", type=Path, required=True, help="a TCGA glioblastoma expression matrix"
    )
    parser.add_argument("--mri", type=Path, help="TCIA's image folders, named by barcode")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--permutations", type=int, default=99)
    parser.add_argument("--repeats", type=int)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args(arguments)
    out, features, labels = given.out, read_bakas(given.features), read_clinical(given.clinical)
    write_table(out / "inputs" / "features.csv", features)
    write_table(out / "inputs" / "labels.csv", labels)
    calls = radiogenomics.classify_expression(given.expression, out / "expression").path
    extracted = (
        given.mri
        and radiogenomics.extract(given.mri, out / "extract", jobs=given.jobs, reporter=Terminal()).folder
    )
    plan = experiments.plan(out / "inputs" / "features.csv", out / "inputs" / "labels.csv", calls, extracted)
    options = {"repeats": given.repeats, "jobs": given.jobs, "seed": given.seed}
    results = {experiment.title: experiment.run(out, given.permutations, **options) for experiment in plan}
    write_comparison(out, results, features, labels, given.seed)


def write_comparison(
    out: Path, results: dict[str, dict[str, Any]], features: pd.DataFrame, labels: pd.DataFrame, seed: int
) -> None:
    """The first of the results is the four-subtype experiment."""
    values = to_numbers(features.set_index("ID"))
    subtypes = labels.set_index("patient")["subtype"].reindex(values.index).dropna()
    values, subtype = values.loc[subtypes.index], next(iter(results.values()))
    tables = {
        "summary": comparison.summary(results),
        "table_1": comparison.table_1(subtype),
        "table_2": comparison.table_2(pd.read_csv(out / "subtype" / "feature_comparisons.csv")),
        "protocols": comparison.protocols(subtype, leaky_scores(values, subtypes, seed)),
    }
    figures = {"figure_2": comparison.figure_2(subtype), "figure_4": comparison.figure_4(values, subtypes)}
    for name, frame in tables.items():
        write_table(out / f"{name}.csv", frame)
        print(f"\n{frame.to_string(index=False, float_format='%.3f')}")
    for name, figure in figures.items():
        write_bytes(out / f"{name}.png", figure_png(figure))
    sections = [
        section(
            "Results", subtype["verdict"], table(tables["summary"], "Each has its own report, in its folder.")
        ),
        section(
            "Table 1", table(tables["table_1"], "Each SVM at its own threshold, then the four-way result.")
        ),
        section(
            "Figure 2",
            picture(figures["figure_2"], "Our ROC curves. Stars are the paper's operating points."),
        ),
        section(
            "Table 2", table(tables["table_2"], "The paper's claims. An AUC over 0.5 is higher in the class.")
        ),
        section("Figure 4", picture(figures["figure_4"], "Mean histograms by subtype, as in panels G to J.")),
        section("The leak", table(tables["protocols"], "On shuffled labels an honest protocol scores 0.25.")),
    ]
    write_text(out / "report.html", render_page("Rathore 2019 on TCGA", sections))


if __name__ == "__main__":
    main()
