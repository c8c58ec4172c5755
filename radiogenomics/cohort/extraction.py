"""An extract folder, as the commands that use it see it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from radiogenomics.cohort.linking import Join
from radiogenomics.cohort.review import read_decisions, sources_of_results, unused_decisions
from radiogenomics.cohort.studies import studies_left_out
from radiogenomics.core.case import Study
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.core.sequences import MAPS, SEQUENCES
from radiogenomics.core.settings import Settings
from radiogenomics.io.config import resolve_settings
from radiogenomics.io.results import layout
from radiogenomics.io.results.corrections import find_user_masks, known_cases
from radiogenomics.io.results.first_release import read_ledger
from radiogenomics.io.results.layout import RUN_FILE
from radiogenomics.io.results.ledger import Ledger
from radiogenomics.io.results.run_file import EXTRACTION_KEYS, read_record
from radiogenomics.io.tables.frames import date_column, find_column, optional_column, read_table, to_numbers
from radiogenomics.io.tables.ours import read_ours


@dataclass(frozen=True)
class Extraction:
    folder: Path
    features: pd.DataFrame  # floats, indexed by case_id; failed cases have no row
    cases: pd.DataFrame  # cases.csv as text, indexed by case_id, plus `decision`; empty text where missing
    settings: Settings
    record: dict[str, Any]  # run.toml's [record]: features_fingerprint, synthetic, ...
    aliases: dict[str, list[str]] = field(repr=False)  # other names, maybe real ones: for joining only
    studies: list[Study] = field(repr=False)  # empty if private/ is gone
    remasked: list[str]  # the cases whose corrected mask has come, changed or gone since they were measured
    unused: list[str]  # a line for each decision or mask of the user's that has no effect

    @cached_property
    def usable(self) -> list[str]:
        """The cases that are ok or accepted, and not rejected. Only they may get a confident call."""
        return [case_id for case_id in self.cases.index if not self._obstacle(case_id)]

    @cached_property
    def left_out(self) -> dict[str, str]:
        """Why each case that is not trained on is not."""
        rejected = set(self.cases.index[self.cases["decision"] == "reject"])
        others = studies_left_out(study for study in self.studies if study.case_id not in rejected)
        if not self.studies:
            others = dict(self.cases.get("left_out", {}))
        reasons = {case_id: self._obstacle(case_id) or others.get(case_id) for case_id in self.cases.index}
        return {case_id: reason for case_id, reason in reasons.items() if reason}

    @property
    def normal_levels(self) -> pd.DataFrame:
        """Each map's median in each case's normal brain, which shows the map's unit."""
        columns = {f"normal_{name}": name for name in MAPS}
        return to_numbers(self.cases.filter(list(columns))).rename(columns=columns)

    @property
    def has_dsc(self) -> bool:
        """Whether any case's perfusion maps were computed from a DSC series."""
        return "DSC_signal_drop" in self.cases

    @property
    def own_record(self) -> dict[str, Any]:
        """What a later command's run.toml must keep, to say how these features were made."""
        return {key: self.record[key] for key in EXTRACTION_KEYS if key in self.record}

    @property
    def sources(self) -> dict[str, str]:
        """What a model or a call that is made from this folder depends on."""
        decisions = dict(self.cases["decision"])
        return sources_of_results(self.folder / layout.FEATURES_FILE, dict(self.cases["status"]), decisions)

    @property
    def remeasuring(self) -> str:
        """What to do about `remasked`."""
        return (
            f"The mask of {some(self.remasked)} has changed since it was measured. Run the command that "
            f"made {self.folder} again, such as: radiogenomics extract MRI --out {self.folder}"
        )

    @property
    def patients(self) -> dict[str, str]:
        return dict(self.cases["patient_id"])

    @property
    def sites(self) -> dict[str, str]:
        return dict(self.cases["site"])

    def core_atlas(self, case_id: str) -> Path:
        return layout.case_folder(self.folder, case_id) / layout.CORE_ATLAS_FILE

    def informed_by(self, join: Join) -> Self:
        """Choose each patient's study anew, with the label table's patients and its `surgery_date`."""
        surgery = surgery_dates(join)
        studies = [
            study._replace(
                patient_id=join.patients.get(study.case_id, study.patient_id),
                surgery=surgery.get(study.case_id) or study.surgery,
            )
            for study in self.studies
        ]
        return replace(self, studies=studies)

    def _obstacle(self, case_id: str) -> str:
        status, decision, reason = (self.cases.at[case_id, name] for name in ("status", "decision", "reason"))
        if case_id in self.remasked:
            return "must be measured anew: its mask has changed, so run extract again"
        if status == "failed" or case_id not in self.features.index:
            return f"failed: {reason or 'it has no features'}"
        if decision == "reject":
            return "rejected in review.csv"
        return f"awaits review: {reason}" if status == "review" and decision != "accept" else ""


def surgery_dates(join: Join) -> dict[str, Any]:
    """Each joined case's `surgery_date`, if the table has that column."""
    column = optional_column(join.rows, "surgery_date")
    return dict(zip(join.rows.index, date_column(join.rows, column), strict=True)) if column else {}


def is_extraction(path: Path) -> bool:
    """Whether extract has written to this folder, even if it was interrupted."""
    tables = all((path / name).is_file() for name in (layout.CASES_FILE, layout.FEATURES_FILE, RUN_FILE))
    return tables or (path / layout.UNFINISHED_FILE).exists()


def read_extraction(folder: Path | str, decimal: str | None = None) -> Extraction:
    """Read an extract folder, with the decisions that are in its review.csv now."""
    folder = Path(folder)
    if not is_extraction(folder):
        raise InputError(f"{folder} is no extract folder: it lacks cases.csv, features.csv or {RUN_FILE}.")
    if (folder / layout.UNFINISHED_FILE).exists():
        raise InputError(f"extract has not finished in {folder}. Run it again; it goes on where it stopped.")
    ledger = read_ledger(folder)
    cases = _by_case(ledger, layout.CASES_FILE, decimal).fillna("")
    cases["patient_id"] = [patient or case_id for case_id, patient in cases["patient_id"].items()]
    decisions = read_decisions(folder, [*known_cases(ledger), *cases.index])
    cases["decision"] = [decisions.get(case_id, "") for case_id in cases.index]
    remasked, unused = _changed_masks(ledger, cases)
    aliases: dict[str, list[str]] = {}
    if (folder / layout.KEY_FILE).is_file():
        for case_id, alias in _by_case(ledger, layout.KEY_FILE)["known_as"].dropna().items():
            aliases.setdefault(case_id, []).append(alias)
    settings = resolve_settings(folder / RUN_FILE)
    return Extraction(
        folder=folder,
        features=to_numbers(_by_case(ledger, layout.FEATURES_FILE, decimal)),
        cases=cases,
        settings=settings,
        record=read_record(folder),
        aliases=aliases,
        studies=_read_studies(ledger, cases, settings.preprocess.sequences or SEQUENCES),
        remasked=remasked,
        unused=unused + unused_decisions(decisions, dict(cases["status"])),
    )


def _changed_masks(ledger: Ledger, cases: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The cases that were measured with another correction, and a line for each mask that is not used."""
    masks, unused = find_user_masks(ledger, list(cases.index))
    changed = []
    for case_id, found in masks.items():
        unused += [f"{case_id}: {doubt}." for doubt in found.unused.doubts]
        # A folder may be passed on without its images.
        has_masks = (
            found.newest or (ledger.root / layout.case_file(case_id, layout.SEGMENTATION_FILE)).exists()
        )
        differs = (found.newest and found.newest.checksum) != ledger.case(case_id).get("correction")
        if has_masks and differs and cases.at[case_id, "decision"] != "reject":
            changed.append(case_id)
    return changed, unused


def _by_case(ledger: Ledger, name: str, decimal: str | None = None) -> pd.DataFrame:
    """One of the folder's tables. Its layout is guessed only if the user has saved it since."""
    path = ledger.root / name
    with path.open("rb") as stream:
        untouched = stream.read(8) == b"case_id," and ledger.owns(name)
    table = pd.DataFrame(read_ours(path), dtype=object).replace({"": None}) if untouched else pd.DataFrame()
    table = read_table(path, ["case_id"], decimal) if table.empty else table
    table.attrs["path"] = str(path)
    return table.set_index(find_column(table, "case_id", path)).rename_axis("case_id")


def _read_studies(ledger: Ledger, cases: pd.DataFrame, protocol: tuple[str, ...]) -> list[Study]:
    if not (ledger.root / layout.SOURCES_FILE).is_file():
        return []
    sources = _by_case(ledger, layout.SOURCES_FILE).reindex(cases.index)
    dates = (date_column(sources, name) for name in ("date", "surgery_date"))
    complete = sources.reindex(columns=list(protocol)).notna().all(axis="columns")
    return [Study(*row) for row in zip(cases.index, cases["patient_id"], *dates, complete, strict=True)]
