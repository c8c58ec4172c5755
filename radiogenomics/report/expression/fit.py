"""The report on a fitted signature."""

import pandas as pd

from radiogenomics.expression.rules.lad import LadRule
from radiogenomics.expression.signature import Signature
from radiogenomics.report.blocks import section, table
from radiogenomics.report.expression.heat_map import heat_map
from radiogenomics.report.page import Section


def fit_sections(
    signature: Signature, values: pd.DataFrame, predictions: pd.DataFrame, notes: list[str]
) -> list[Section]:
    confusion = (
        pd.crosstab(predictions["label"], predictions["predicted"]).add_prefix("called ").reset_index()
    )
    caption = "Each sample was called by a signature whose genes and rule were learnt without its patient."
    labels = predictions.set_index("sample_id")["label"]
    warning = "The training samples by label. The genes were chosen on them, so this picture flatters."
    sections = [
        section("Cross-validation", signature.description, notes, table(confusion, caption)),
        section("The signature", heat_map(values[signature.training.index], labels, warning)),
    ]
    if isinstance(rule := signature.top.rule, LadRule):
        best = rule.describe(signature.top.features).groupby("class").head(5)
        sections.append(section("Patterns", table(best, "Each class's best. All are in patterns.csv.")))
    return sections
