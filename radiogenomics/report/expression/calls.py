"""The report on subtype calls."""

import pandas as pd

from radiogenomics.core.ids import some
from radiogenomics.expression.transfer import Transfer
from radiogenomics.report.blocks import Block, section, table
from radiogenomics.report.expression.heat_map import heat_map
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
