"""Choosing what new samples' genes are read against: a reference, the training cohort or their own."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.expression import centring
from radiogenomics.expression.harmonize import harmonize
from radiogenomics.expression.matrix import Expression, fill_gaps, usable_genes
from radiogenomics.expression.rules.rule import RuleWithRows
from radiogenomics.expression.signature import Signature
from radiogenomics.expression.standardise import standardise

JOINT_METHODS = ("xpn", "dwd")
REFERENCE_ADVICE = (
    "Give a frozen reference with --reference MATRIX: 20 or more tumours of mixed classes, "
    "measured and processed in the same way."
)


@dataclass(frozen=True)
class Anchored:
    signature: Signature
    values: pd.DataFrame
    """On the signature's training scale."""
    notes: list[str]
    doubtful: bool = False
    """The cohort that genes were centred on may be lopsided."""


def to_training_scale(
    signature: Signature,
    values: pd.DataFrame,
    cohort: Expression,
    reference: Expression | None,
    settings: Settings,
) -> Anchored:
    """`values` are the cohort's, for the signature's genes."""
    method, top = settings.expression.harmonize, signature.top
    if reference:
        return _against_reference(signature, values, cohort, reference, settings)
    known = fill_gaps(values[top.features]).to_numpy()
    if (
        not method
        and top.statistics
        and centring.on_training_scale(known, top.statistics, signature.levelled)
    ):
        note = "The samples are on the training cohort's scale, so that cohort is the frozen reference."
        return Anchored(signature, fill_gaps(values, signature.training["centre"].to_numpy()), [note])

    mixing, doubtful = _require_mixed(values, cohort.source, signature, settings)
    if method and method != "zscore" and isinstance(top.rule, RuleWithRows) and not signature.second:
        values, rows = harmonize(
            [values, pd.DataFrame(top.rule.rows, columns=top.features)], method, settings
        )
        signature = signature.restrict(set(rows.columns))
        rule = replace(top.rule, rows=rows[signature.top.features].to_numpy())
        signature = replace(signature, top=replace(signature.top, rule=rule))
        note = f"The cohort and the training samples were joined by {method}, and the rule was refitted."
    elif method in JOINT_METHODS:
        raise InputError(
            f"--harmonize {method} joins two cohorts, and {signature.name} brings none. "
            "Give the second with --reference MATRIX, or use --harmonize zscore."
        )
    else:
        values = standardise(values, values, signature, method)
        weighted = "" if method or signature.median_centred else ", weighted to the training mix of classes"
        note = f"Genes were {'ranked in' if method == 'rank' else 'centred on'} the cohort{weighted}."
    return Anchored(signature, values, [note, mixing], doubtful)


def _against_reference(
    signature: Signature, values: pd.DataFrame, cohort: Expression, reference: Expression, settings: Settings
) -> Anchored:
    method, anchor, genes = settings.expression.harmonize, reference.by_symbol(), values.columns
    top = signature.top
    known, known_reference = (fill_gaps(part[top.features]).to_numpy() for part in (values, anchor))
    mixing, doubtful = _require_mixed(anchor, reference.source, signature, settings)
    if method and method in JOINT_METHODS:
        # Both move the cohort's mean onto the other's, so the cohort must be mixed too.
        own_mixing, own_doubt = _require_mixed(values, cohort.source, signature, settings)
        values, anchor = (
            part.reindex(columns=genes) for part in harmonize([cohort.by_symbol(), anchor], method, settings)
        )
        notes = [f"The cohort was joined to {reference.source} by {method}.", own_mixing, mixing]
        doubtful |= own_doubt
    elif top.statistics and centring.on_other_platform(
        known, known_reference, top.statistics, signature.levelled
    ):
        raise InputError(
            f"The genes of {cohort.source} lie far from those of {reference.source}, as they do on another "
            f"platform or scale, so the calls would be wrong. {REFERENCE_ADVICE}"
        )
    else:
        notes = [f"Genes were centred on the frozen reference {reference.source}.", mixing]
    return Anchored(signature, standardise(values, anchor[genes], signature, method), notes, doubtful)


def _require_mixed(
    values: pd.DataFrame, source: str, signature: Signature, settings: Settings
) -> tuple[str, bool]:
    """Refuse a cohort that genes cannot be centred on. Else say how mixed it is, and if in doubt."""
    if settings.expression.assume_mixed and len(values) > 2:
        return f"{source} is assumed to be mixed.", False
    if len(values) < centring.FEWEST_SAMPLES:
        raise InputError(
            f"{source} has {len(values)} sample(s), and {signature.name} reads each gene against a cohort "
            f"of at least {centring.FEWEST_SAMPLES}. {REFERENCE_ADVICE}"
        )
    top = signature.top
    usable = usable_genes(values[top.features])
    statistics = top.statistics and top.statistics.restrict(np.isin(top.features, usable.columns))
    mixing = centring.class_mixing(usable.to_numpy(), statistics) if statistics else None
    remedy = f"{REFERENCE_ADVICE} If you know that it is mixed, add --assume-mixed."
    if mixing is None:
        unknown = f"These genes cannot show whether {source} is mixed, so no call is marked confident."
        return f"{unknown} If you know that it is, add --assume-mixed.", True
    score = f"class mixing {mixing:.2f}, where one class gives 0 and the training cohort 1"
    if mixing < centring.required_mixing(len(values)):
        raise InputError(
            f"{source} looks like mostly one class of {signature.name} ({score}). "
            f"Centred on it, samples would get wrong labels. {remedy}"
        )
    if mixing < centring.CLEARLY_MIXED:
        return f"{source} may be mostly one class ({score}), so no call is marked confident. {remedy}", True
    return f"{source} is mixed ({score}).", False
