"""Who and what a model is trained on, and the reasons to refuse."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from radiogenomics.cohort.linking import Join
from radiogenomics.cohort.source import FeatureSource, Labelling
from radiogenomics.core.cells import column_key
from radiogenomics.core.classes import class_spellings, tally
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.core.settings import ModelSettings, Settings
from radiogenomics.io.tables.frames import find_column, optional_column, to_numbers
from radiogenomics.model.cohort import SMALLEST_CLASS, Cohort
from radiogenomics.model.learners import Learner
from radiogenomics.model.preparation import informative_missingness
from radiogenomics.model.screening import in_mixed_units, perfect_separators, screen_features
from radiogenomics.model.targets import Classes
from radiogenomics.model.training import TrainingSet
from radiogenomics.model.validation import Experiment
from radiogenomics.stats.association import cramers_v

# From this Cramer's V between site and label, removing site effects removes the label's.
STRONG_ASSOCIATION = 0.5
# Two patients do not agree on this many finely graded features by chance.
FINGERPRINT_FEATURES = 5
# pyradiomics' provenance, under its present and its former name. Users put a sequence's name in front.
_DIAGNOSTICS = re.compile(r"(?<![a-z])(diagnostics|general[\W_]info)[\W_]", re.IGNORECASE)
_SCANNER_SETTING = re.compile(
    "(t1|t1c|t1ce|t1gd|t2|flair)?(slicethickness|spacingbetweenslices|(pixel|voxel)(spacing|size)[xyz]?"
    "|(magnetic)?fieldstrength|(repetition|echo|inversion)time|flipangle|manufacturer|scanner)(mm|ms|t)?"
)


def check_labels(join: Join, case_ids: Sequence[str], labelling: Labelling, settings: ModelSettings) -> None:
    """Refuse labels that cannot be cross-validated."""
    cases = pd.DataFrame({"label": join.labels, "patient": join.patients, "site": join.sites}).loc[
        list(case_ids)
    ]
    where = f"{join.labels.name!r} in {labelling.source}"
    members = cases.drop_duplicates(["patient", "label"])
    if len(torn := members.index[members["patient"].duplicated(keep=False)]):
        raise InputError(f"{where} gives one patient's scans different classes: {some(list(torn))}.")
    counts = members["label"].value_counts()
    listed = tally(members["label"]) or "none"
    if len(counts) < 2 or counts.min() < SMALLEST_CLASS:
        raise InputError(
            f"{len(members)} patients ({listed}) are too few to cross-validate {where}. "
            f"It takes two classes or more, each of at least {SMALLEST_CLASS}. Add patients, merge classes, "
            "or empty the labels of a rare class. A measurement must be cut into classes first."
        )
    if settings.combat:
        if members["site"][members["site"] != ""].nunique() < 2:
            raise InputError("ComBat needs at least two sites. Name the column that holds them with --site.")
        strength = cramers_v(members["site"].to_numpy(), members["label"].to_numpy())
        if strength >= STRONG_ASSOCIATION:
            raise InputError(
                f"{where} is strongly associated with site (Cramer's V {strength:.2f}), so ComBat would "
                "remove the signal with the site effects. Train without --combat."
            )


def clinical_variables(
    join: Join, source_text: pd.DataFrame | None, labelling: Labelling, settings: ModelSettings
) -> pd.DataFrame:
    """The named columns as numbers; one of categories becomes a column for each."""
    parts = [pd.DataFrame(index=join.labels.index)]
    for name in settings.clinical:
        beside_features = source_text is not None and optional_column(source_text, name)
        table = source_text if beside_features and not optional_column(join.rows, name) else join.rows
        assert table is not None
        column = table[[find_column(table, name, labelling.source)]].loc[join.labels.index]
        numbers = to_numbers(column)
        if numbers.empty:
            cells = column.iloc[:, 0].map(str, "ignore")
            numbers = pd.get_dummies(cells.map(class_spellings(cells)), prefix=column.columns[0])
        parts.append(numbers)
    return pd.concat(parts, axis="columns").astype(float)


def _is_technical(name: str) -> bool:
    """Whether a column tells how a scan was taken or processed, which a model would learn as the hospital."""
    return bool(_DIAGNOSTICS.search(name) or _SCANNER_SETTING.fullmatch(column_key(name)))


def _copied_patients(features: pd.DataFrame, labels: np.ndarray, patients: np.ndarray) -> dict[str, str]:
    """One scan under two names would be predicted from its own copy."""
    if (features.nunique() > len(features) / 4).sum() < FINGERPRINT_FEATURES:
        return {}
    rows = pd.util.hash_pandas_object(features, index=False).to_numpy()
    first = pd.Series(patients).groupby([rows, labels]).transform("first")
    return {patient: other for patient, other in zip(patients, first, strict=True) if patient != other}


def assemble(
    source: FeatureSource, join: Join, labelling: Labelling, settings: Settings, learner: Learner
) -> TrainingSet:
    model, notes = settings.model, source.notes
    unfit = source.extraction.informed_by(join).left_out if source.extraction else {}
    if held_back := [
        f"{case} ({cause.split(':')[0]})" for case, cause in unfit.items() if case in join.labels
    ]:
        notes.append(f"Labelled but not trained on: {len(held_back)} ({some(held_back)}).")
    labelled = [case for case in source.features.index if case in join.labels and case not in unfit]
    try:
        check_labels(join, labelled, labelling, model)
    except InputError as error:
        raise InputError(" ".join([str(error), *join.summary.splitlines(), *notes])) from None

    classes = Classes.of(join.labels[labelled].to_numpy(str))
    technical = [name for name in source.features.columns if _is_technical(name)]
    measured = source.features.drop(columns=technical).loc[labelled]
    left_out = screen_features(measured, classes.values, str(join.labels.name), model.exclude)
    left_out["diagnostics or scanner settings"] = technical
    if source.extraction:
        left_out["in units that differ between cases"] = in_mixed_units(
            source.features.columns, source.extraction.normal_levels.loc[labelled]
        )
    dropped = [name for names in left_out.values() for name in names]
    # Sorted, so that the order of a table's rows changes nothing.
    case_ids, target = sorted(labelled), classes.take(np.argsort(labelled))
    labels = target.values
    features = source.features.drop(columns=dropped).loc[case_ids]
    cores = source.cores(case_ids) if source.has_cores and model.location_atlases else None
    patients, sites = join.patients[case_ids].to_numpy(str), join.sites[case_ids].to_numpy(str)
    if copies := _copied_patients(features, labels, patients):
        notes.append(f"Patients counted with another, whose features they repeat exactly: {len(copies)}.")
        patients = np.array([copies.get(patient, patient) for patient in patients])
    cohort = Cohort.of(list(features.columns), features.to_numpy(), patients, sites, cores)

    sparse = cohort.gaps.mean(axis=0) > model.max_missing
    informative = informative_missingness(cohort, labels) & ~sparse
    left_out["text, dates or codes"] = source.not_numbers
    left_out[f"missing for over {model.max_missing:.0%} of cases"] = features.columns[sparse].tolist()
    left_out = {cause: names for cause, names in left_out.items() if names}
    notes += [
        f"Columns left out as {cause}: {len(names)} ({some(names, 3)})." for cause, names in left_out.items()
    ]
    if (sparse | informative).all():
        raise InputError(" ".join([f"{source.path} has no feature that can be learnt from.", *notes]))
    cohort = cohort.with_features(features.columns[~sparse].tolist())
    if informative.any():
        notes.append(
            f"Who lacks a value follows the label in {informative.sum()} features "
            f"({some(features.columns[informative].tolist(), 3)}). Each fold leaves out any that it finds so."
        )
    if gaps := cohort.gaps.sum():
        notes.append(f"Missing values: {gaps:,}, in {cohort.gaps.any(axis=1).sum()} cases.")
    if model.location_atlases and not cores:
        notes.append("L1 to L4 are left out: they need an extract folder's images, and a table was given.")
    clinical = clinical_variables(join, source.text, labelling, model).loc[case_ids]
    experiment = Experiment(cohort, target, learner, model, (settings.seed,))
    separators = perfect_separators(features, labels)
    notes = [*join.summary.splitlines(), *notes, join.class_counts(case_ids)]
    return TrainingSet(
        experiment, case_ids, str(join.labels.name), source.synthetic, clinical, left_out, separators, notes
    )
