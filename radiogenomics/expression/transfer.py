"""Applying a signature to a new cohort: which genes it has, and how they reach the training scale."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.expression import centring
from radiogenomics.expression.gene_sets import match_sets
from radiogenomics.expression.genes import GeneNames
from radiogenomics.expression.harmonize import harmonize
from radiogenomics.expression.matrix import Expression, fill_gaps, usable_genes
from radiogenomics.expression.rules.contrast import ContrastRule
from radiogenomics.expression.rules.rule import RuleWithRows
from radiogenomics.expression.signature import Level, Signature
from radiogenomics.expression.ssgsea import ssgsea

FEWEST_FEATURES = 3
# A signature is refused when missing genes cost it more than this share of its lead over chance.
LARGEST_LOSS = 0.2
REFERENCE_ADVICE = (
    "Give a frozen reference with --reference MATRIX: 20 or more tumours of mixed classes, "
    "measured and processed in the same way."
)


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
    if single_sample and cohort.scale == "ratio":
        raise InputError(
            f"{cohort.source} holds log ratios or centred values, but {signature.name} compares genes within "
            "each sample and needs their expression levels. If these are levels, add --scale log."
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
    gaps = values.isna().mean(axis=1)
    if single_sample:
        values = _fill_within_samples(values)
        notes.append("Each sample was called on its own; the rest of the cohort has no say.")
    else:
        fitted, values, note = _to_training_scale(fitted, values, measured, cohort, reference, settings)
        notes.append(note)

    calls = fitted.call(values)
    calls["confident"] &= gaps <= 0.2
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


def _to_training_scale(
    signature: Signature,
    values: pd.DataFrame,
    all_genes: pd.DataFrame,
    cohort: Expression,
    reference: Expression | None,
    settings: Settings,
) -> tuple[Signature, pd.DataFrame, str]:
    method, top = settings.expression.harmonize, signature.top
    if reference:
        anchor = reference.by_symbol()
        mixing = _require_mixed(anchor, reference.source, signature, settings)
        if method in ("xpn", "dwd"):
            # Both move the cohort's mean onto the other's, so they assume a mixed cohort too.
            _require_mixed(values, cohort.source, signature, settings)
            all_genes, anchor = harmonize([all_genes, anchor], method, settings)
            values, anchor = (table.reindex(columns=values.columns) for table in (all_genes, anchor))
            note = f"The cohort was joined to {reference.source} by {method.upper()}{mixing}."
        else:
            note = f"Genes were centred on the frozen reference {reference.source}{mixing}."
        return signature, _standardise(values, anchor[values.columns], signature, method), note

    known = fill_gaps(values[top.features]).to_numpy()
    if not method and top.statistics and centring.on_training_scale(known, top.statistics):
        note = "The samples are on the training cohort's scale, so that cohort is the frozen reference."
        return signature, fill_gaps(values, signature.training["centre"].to_numpy()), note
    mixing = _require_mixed(values, cohort.source, signature, settings)
    if method and method != "zscore" and isinstance(top.rule, RuleWithRows) and not signature.second:
        rows = pd.DataFrame(top.rule.rows, columns=top.features)
        joined, rows = harmonize([values, rows], method, settings)
        signature = signature.restrict(set(rows.columns))
        rule = replace(top.rule, rows=rows[signature.top.features].to_numpy())
        note = f"The cohort and the training samples were joined by {method}, and the rule refitted{mixing}."
        return replace(signature, top=replace(signature.top, rule=rule)), joined, note
    if method in ("xpn", "dwd"):
        raise InputError(
            f"{method.upper()} joins two cohorts, and {signature.name} holds no samples. "
            "Give the second cohort with --reference MATRIX, or use --harmonize zscore."
        )
    note = f"Genes were {'ranked in' if method == 'rank' else 'centred on'} the cohort itself{mixing}."
    return signature, _standardise(values, values, signature, method), note


def _require_mixed(values: pd.DataFrame, source: str, signature: Signature, settings: Settings) -> str:
    """Refuse a cohort that cannot be centred on itself. Returns a clause on how mixed it is."""
    if settings.expression.assume_mixed and len(values) > 2:
        return ", which is assumed to be mixed"
    if len(values) < centring.FEWEST_SAMPLES:
        raise InputError(
            f"{source} has {len(values)} sample(s), and {signature.name} reads each gene against a cohort "
            f"of at least {centring.FEWEST_SAMPLES}. {REFERENCE_ADVICE}"
        )
    top = signature.top
    usable = usable_genes(values[top.features])
    keep = np.isin(top.features, usable.columns)
    mixing = (
        centring.class_mixing(usable.to_numpy(), top.statistics.restrict(keep)) if top.statistics else None
    )
    if mixing is None:
        return " (these genes cannot show whether it is mixed, and the calls are right only if it is)"
    score = f"class mixing {mixing:.2f}, where one class gives 0 and the training cohort 1"
    if mixing < centring.required_mixing(len(values)):
        raise InputError(
            f"{source} looks like mostly one class of {signature.name}, or like another tissue ({score}). "
            f"Centred on itself it would get wrong labels. {REFERENCE_ADVICE} "
            "If you know that it is mixed, add --assume-mixed."
        )
    return f" ({score})"


def _standardise(
    values: pd.DataFrame, anchor: pd.DataFrame, signature: Signature, method: str | None
) -> pd.DataFrame:
    """Move and stretch each gene so that the anchor cohort has the training cohort's centre and spread."""
    if getattr(signature.top.rule, "levelled", False):
        means = anchor.mean()
        values, anchor = (table.sub((table - means).mean(axis=1), axis=0) for table in (values, anchor))
    if method == "rank":
        values, anchor = (_rank_in(table, anchor) for table in (values, anchor))
    centre, spread = signature.training["centre"], signature.training["spread"]
    deviations = values - (anchor.median() if signature.median_centred else anchor.mean())
    if method or not signature.median_centred:
        deviations *= spread / anchor.std().where(lambda own: own > 0)
    return fill_gaps(deviations + centre, centre.to_numpy())


def _rank_in(values: pd.DataFrame, anchor: pd.DataFrame) -> pd.DataFrame:
    """Each value's average rank among the anchor's values of that gene."""

    def rank(gene: pd.Series) -> pd.Series:
        known = np.sort(anchor[gene.name].dropna())
        places = np.searchsorted(known, gene, "left") + np.searchsorted(known, gene, "right")
        return pd.Series(places / 2, gene.index).where(gene.notna())

    return values.apply(rank)
