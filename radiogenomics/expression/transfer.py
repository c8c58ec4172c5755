"""Applying a signature to a new cohort: which genes it has, and how they reach the training scale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.expression import centring
from radiogenomics.expression.anchoring import to_training_scale
from radiogenomics.expression.gene_sets import match_sets, ssgsea
from radiogenomics.expression.genes import GeneNames
from radiogenomics.expression.matrix import Expression, fill_gaps
from radiogenomics.expression.rules.centroid import ContrastRule
from radiogenomics.expression.signature import Level, Signature

FEWEST_FEATURES = 3
# A signature is refused when missing genes cost it more than this share of its lead over chance.
LARGEST_LOSS = 0.2


@dataclass(frozen=True)
class Transfer:
    calls: pd.DataFrame
    signature: Signature
    """Refitted on the features that were found."""
    values: pd.DataFrame
    """What the rules were given."""
    notes: list[str]


def apply_signature(
    signature: Signature,
    cohort: Expression,
    names: GeneNames,
    settings: Settings,
    reference: Expression | None = None,
) -> Transfer:
    """Call each sample's subtype, or refuse where the calls would be wrong."""
    single_sample = signature.top.rule.single_sample
    if single_sample and (reference or settings.expression.harmonize):
        raise InputError(
            f"{signature.name} compares genes within each sample. Leave out --reference and --harmonize."
        )
    if single_sample and (cohort.scale == "ratio") != signature.on_ratios:
        kinds = ("expression levels", "log ratios or centred values")
        raise InputError(
            f"{cohort.source} holds {kinds[not signature.on_ratios]}, but {signature.name} compares genes "
            f"within each sample and needs {kinds[signature.on_ratios]}. If it was misread, set --scale."
        )
    if sets := signature.gene_sets:
        measured = ssgsea(cohort.log, match_sets(sets.members, cohort, names, sets.min_size, sets.max_size))
    else:
        measured = cohort.by_symbol()
    values = _measured_features(measured, signature)
    if reference:
        values = values.loc[
            :, values.columns.isin(_measured_features(reference.by_symbol(), signature).columns)
        ]
    fitted, notes = _refit(signature, set(values.columns), cohort.source)
    values = values[fitted.training.index]
    gaps, doubtful = values.isna().mean(axis=1), False
    if single_sample:
        values = _fill_within_samples(values)
        notes.append("Each sample was called on its own; the rest of the cohort has no say.")
    else:
        anchored = to_training_scale(fitted, values, cohort, reference, settings)
        fitted, values, doubtful = anchored.signature, anchored.values, anchored.doubtful
        notes += anchored.notes

    calls = fitted.call(values)
    calls["confident"] &= (gaps <= 0.2) & (not doubtful)
    if (empty := gaps > 0.5).any():
        calls.loc[empty, calls.columns != "confident"] = np.nan
        notes.append(f"{empty.sum()} samples lack most of these genes and have no call.")
    return Transfer(calls, fitted, values, notes)


def _measured_features(measured: pd.DataFrame, signature: Signature) -> pd.DataFrame:
    values = measured.loc[:, measured.columns.isin(signature.training.index)]
    # A gene that never varies in a whole cohort was not detected, and would pull every call one way.
    varies = (values.max() > values.min()) | (len(values) < centring.FEWEST_SAMPLES)
    usable = (values.notna().mean() >= 0.5) & (varies | signature.top.rule.single_sample)
    return values.loc[:, usable]


def _fill_within_samples(values: pd.DataFrame) -> pd.DataFrame:
    return fill_gaps(values.T, values.median(axis=1).fillna(0).to_numpy()).T


def _refit(signature: Signature, found: set[str], source: str) -> tuple[Signature, list[str]]:
    kind = "gene sets" if signature.gene_sets else "genes"
    have = f"{source} has {len(found)} of the {len(signature.training)} {kind} of {signature.name}"
    advice = (
        "For another species, give its gene sets with --gene-sets GMT."
        if signature.gene_sets
        else "If its rows are probes, give their genes with --probes TABLE."
    )
    if not all(_has_enough(level, found) for level in signature.levels):
        raise InputError(f"{have}, which is too few. {advice}")
    fitted, notes = signature.restrict(found), [f"{have}."]
    for whole, part, parent in zip(signature.levels, fitted.levels, [None, *fitted.second], strict=True):
        if whole.accuracy is None or part.accuracy is None:
            continue
        accuracy = f"balanced accuracy in the reference cohort{f' within {parent}' if parent else ''} is"
        accuracy += f" {whole.accuracy:.0%} with all {kind}"
        if part is not whole:
            accuracy += f" and an estimated {part.accuracy:.0%} with these"
        lead = max(whole.accuracy - 1 / len(whole.rule.classes), 0.1)
        if whole.accuracy - part.accuracy > LARGEST_LOSS * lead:
            raise InputError(f"{have}, which is too few: {accuracy}. {advice}")
        notes.append(f"Its {accuracy}.")
    return fitted, notes


def _has_enough(level: Level, found: set[str]) -> bool:
    keep = np.array([name in found for name in level.features])
    if isinstance(level.rule, ContrastRule):
        return all(keep[level.rule.marks == side].mean() >= 0.5 for side in (0, 1))
    return keep.sum() >= min(FEWEST_FEATURES, len(keep))
