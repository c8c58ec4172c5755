"""The report of a signature: its fit, and its calls."""

import pandas as pd

from radiogenomics.core.ids import some
from radiogenomics.expression.rules.lad import LadRule
from radiogenomics.expression.signature import Signature
from radiogenomics.expression.transfer import Transfer
from radiogenomics.report.blocks import Block, section, table
from radiogenomics.report.expression.differences import heat_map
from radiogenomics.report.page import Section


def call_sections(transfer: Transfer, notes: list[str], genes: pd.DataFrame) -> list[Section]:
    calls, signature = transfer.calls, transfer.signature
    blocks: list[Block] = [f"Signature: {signature.name}. {signature.description}", notes]
    if missing := genes["gene"][~genes["found"]].tolist():
        blocks.append(f"Not found: {some(missing, 20)}.")
    if calls["subtype"].count() > 2:
        caption = "The signature in this cohort. Each subtype should have a red block of its own."
        blocks.append(heat_map(transfer.values, calls["subtype"], caption))
    doubtful_first = calls.sort_values(["confident", "confidence"]).round(3).reset_index(names="sample")
    blocks.append(table(doubtful_first, "Doubtful calls come first. All are in subtypes.csv.", limit=15))
    return [section("Expression subtypes", *blocks)]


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
