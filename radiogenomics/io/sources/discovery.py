"""Finding the cases in a folder or a manifest."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import counted, id_key, some
from radiogenomics.core.regions import REGIONS
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.core.settings import Settings
from radiogenomics.io.results import layout
from radiogenomics.io.sources.bids import find_bids, is_bids
from radiogenomics.io.sources.choice import ROLES, Candidate, Draft
from radiogenomics.io.sources.decathlon import description_of, find_decathlon
from radiogenomics.io.sources.files import SIDECAR_SUFFIXES, Unused, image_stem, may_be_dicom, walk
from radiogenomics.io.sources.image_files import mask_candidate
from radiogenomics.io.sources.manifest import read_manifest
from radiogenomics.io.sources.mask_folder import owner_in_name, owners_by_name, take_masks
from radiogenomics.io.sources.named import find_named
from radiogenomics.io.sources.vocabulary import MASK, is_ruled_out, words


class Found:
    """The cases of a folder or a manifest, in order of id, and the files that are part of none."""

    def __init__(
        self, source: Path, drafts: list[Draft], settings: Settings, unused: Unused, remarks: list[str]
    ) -> None:
        self.source, self._drafts, self._settings, self._passed_over = source, drafts, settings, unused
        self.remarks = remarks  # a line for each part of the input that the user may believe was used
        self.has_dicom = any(draft.from_dicom for draft in drafts)  # then a path may give a patient away
        self.unused, synthetic = dict(unused), layout.DEMO_INPUT in source.parts
        self.cases = [replace(draft.settle(settings, self.unused), synthetic=synthetic) for draft in drafts]

    def named(self, choices: Mapping[str, Mapping[str, int]]) -> Found:
        """The same, once the voxels have said which of each case's contenders is which sequence."""
        drafts = [
            draft.named(choices.get(case.case_id, {}), case.protocol)
            for draft, case in zip(self._drafts, self.cases, strict=True)
        ]
        return Found(self.source, drafts, self._settings, self._passed_over, self.remarks)

    @property
    def ids(self) -> list[str]:
        return [case.case_id for case in self.cases]

    @property
    def aliases(self) -> dict[str, list[str]]:
        return {case.case_id: list(case.aliases) for case in self.cases if case.aliases}

    @property
    def patients(self) -> dict[str, str]:
        return {case.case_id: case.patient_id for case in self.cases}

    @property
    def sites(self) -> dict[str, str]:
        return {case.case_id: case.site for case in self.cases}

    @property
    def summary(self) -> str:
        patients = counted(len(set(self.patients.values())), "patient")
        complete, protocol = sum(not case.missing_sequences for case in self.cases), self.cases[0].protocol
        lines = [
            f"Found {counted(len(self.cases), 'case')} of {patients}: {complete} with "
            f"{'all four sequences' if protocol == SEQUENCES else ', '.join(protocol)}, "
            f"{sum(bool(case.mask) for case in self.cases)} with a mask."
        ]
        if undecided := sum(bool(case.contenders) for case in self.cases):
            lines.append(f"In {counted(undecided, 'case')}, names leave a choice of scans to the voxels.")
        return "\n".join([*lines, *self.remarks])

    @property
    def protocol_advice(self) -> list[str]:
        """A line that suggests --sequences, if no case has some sequence."""
        cases = [case for case in self.cases if not case.failure]
        unseen = [name for name in self.cases[0].protocol if all(name not in case.scans for case in cases)]
        if len(cases) < 2 or not unseen or any(case.contenders for case in cases):
            return []
        roles = [role for role in ROLES if any(role in case.scans for case in cases)]
        return [
            f"No case has a {' or '.join(unseen)}. If that is the study's protocol, give "
            f"--sequences {','.join(roles)}, and no case will await review for it."
        ]


def find_cases(mri: Path | str, settings: Settings, masks: Path | str | None = None) -> Found:
    """Find the cases in a folder, at any depth, or read them from a manifest. No voxel is read.

    Those in the folder `masks` take the place of the cases' own.
    """
    if masks and settings.segment.ignore_supplied:
        raise InputError(
            "--masks gives masks, but --segment or the model's settings ignore all that are given."
        )
    remarks: list[str] = []
    source, unused = Path(mri).absolute(), Unused()
    source = source.resolve() if ".." in source.parts else source
    if not source.exists():
        raise InputError(f"{mri} does not exist.")
    if source.is_file() and image_stem(source) is not None:
        raise InputError(f"{mri} is a single image. Give its folder, or a manifest.")
    drafts = _search(source, settings, unused) if source.is_dir() else read_manifest(source, remarks)
    if not any(draft.is_case or draft.failure for draft in drafts):
        raise InputError(_nothing_found(mri, drafts, unused))
    repeated = [name for name, uses in Counter(d.case_id.casefold() for d in drafts).items() if uses > 1]
    if repeated:
        raise InputError(f"{mri} has more than one case named {some(repeated)}. Rename one of each.")
    drafts.sort(key=lambda draft: draft.case_id)
    if masks:
        remarks += take_masks(Path(masks).absolute(), drafts, unused)
    remarks += _refused_masks(drafts)
    return Found(source, drafts, settings, unused, remarks)


def _refused_masks(drafts: list[Draft]) -> list[str]:
    """A line for each cause that leaves cases without the mask that they came with."""
    causes = defaultdict(list)
    for draft in drafts:
        refusals = [one.refusal for one in draft.candidates if one.role == MASK]
        if refusals and all(refusals):
            causes[refusals[0]].append(draft.case_id)
    return [f"Segmented, because the mask {cause}: {some(ids)}." for cause, ids in causes.items()]


def _search(root: Path, settings: Settings, unused: Unused) -> list[Draft]:
    bids, named, others, described = list[Path](), list[Path](), list[Path](), defaultdict(list)
    for path in walk(root, unused):
        if image_stem(path) is None:
            if may_be_dicom(path):
                others.append(path)
            elif not path.name.lower().endswith(SIDECAR_SUFFIXES):
                unused[path] = "it is no image"
        elif description := description_of(path):
            described[description].append(path)
        else:
            (bids if is_bids(path) else named).append(path)
    drafts = find_bids(bids, unused) + find_named(root, named, unused)
    for description, images in described.items():
        drafts += find_decathlon(description, images, unused)
    if others:
        from radiogenomics.io.sources.dicom_series import read_series
        from radiogenomics.io.sources.dicom_studies import find_studies

        studies = find_studies(root, read_series(others, unused), settings.cases.join_window_days, unused)
        drafts = _absorb_conversions(drafts, studies) + studies
    return _attach_strays(drafts, unused)


def _absorb_conversions(drafts: list[Draft], studies: list[Draft]) -> list[Draft]:
    """Images that lie in one DICOM study's folder are its converted copies, on which any mask was drawn.

    They replace its series, and go under its pseudonym.
    """
    within = defaultdict(list)
    for study in studies:
        homes = filter(None, [study.folder, *study.other_folders])
        for folder in {place for home in homes for place in (home, *home.parents)}:
            within[folder].append(study)
    kept = []
    for draft in drafts:
        inside = within.get(draft.folder, []) if draft.folder else []
        if len(inside) == 1:
            study, converted = inside[0], {candidate.role for candidate in draft.candidates}
            study.candidates = [c for c in study.candidates if c.role not in converted] + draft.candidates
            study.label_scheme = draft.label_scheme
            continue
        if len({study.patient_id for study in inside}) == 1:  # the folder may bear that patient's name
            draft.case_id, draft.patient_id = f"{inside[0].case_id}-images", inside[0].patient_id
            draft.aliases, draft.folder = list(inside[0].aliases), None
            draft.quality.doubts.append(
                "it is not known which of the patient's DICOM studies these images show"
            )
            if not draft.is_case:
                draft.aliases, draft.case_id = [], ""  # a mask must not be guessed onto either study
        kept.append(draft)
    return kept


def _attach_strays(drafts: list[Draft], unused: Unused) -> list[Draft]:
    """Masks and maps that lie apart join the one case that their name or their folder points to."""
    owners: dict[str | Path, list[Draft]] = defaultdict(list)
    for draft in drafts:
        if draft.is_case:
            for name in {id_key(name) for name in (draft.case_id, draft.patient_id, *draft.aliases) if name}:
                owners[name].append(draft)
            if draft.folder:
                owners[draft.folder].append(draft)
    shelves = {key.parent for key in owners if isinstance(key, Path)}
    kept, by_name = [], owners_by_name([draft for draft in drafts if draft.is_case])
    for draft in drafts:
        if not draft.is_case and draft.candidates and not _hand_over_regions(draft, by_name):
            continue
        paths = [candidate.source for candidate in draft.candidates if isinstance(candidate.source, Path)]
        if draft.is_case or not paths:
            kept.append(draft)
            continue
        names = [id_key(name) for name in (*draft.aliases, draft.case_id)]
        keys: list[str | Path] = [*names, *paths[0].parents[:2]]
        owner = next((owners[key][0] for key in keys if len(owners.get(key, ())) == 1), None)
        if owner:
            owner.candidates += draft.candidates
            owner.label_scheme = owner.label_scheme or draft.label_scheme
        elif draft.folder and draft.folder.parent in shelves:
            kept.append(draft)  # a case folder among others, which fails by name
        else:
            unused |= dict.fromkeys(paths, "it belongs to no case with a T1, T1-Gd, T2 or FLAIR")
    return kept


def _hand_over_regions(stray: Draft, owners: dict[str, list[Draft]]) -> list[Candidate]:
    """Give away the masks in which a word for a region is part of a case's name. Returns what is left."""
    for mask in [one for one in stray.candidates if one.region in REGIONS and isinstance(one.source, Path)]:
        path = Path(str(mask.source))
        owned = owner_in_name(image_stem(path) or "", owners)
        if owned and not is_ruled_out(owned[1]) and mask.region in words(owned[0].case_id, outline=True):
            owned[0].candidates.append(mask_candidate(path, owned[1]))
            stray.candidates.remove(mask)
    return stray.candidates


def _nothing_found(mri: Path | str, drafts: list[Draft], unused: Unused) -> str:
    kinds = Counter(".nii.gz" if path.name.endswith(".nii.gz") else path.suffix.lower() for path in unused)
    seen = [f"{count} {kind if kind[1:2].isalpha() else 'other'}" for kind, count in kinds.most_common(6)]
    if drafts:
        saw = f"{len(drafts)} DICOM studies or manifest rows, none with one of those sequences"
    else:
        saw = f"files: {', '.join(seen)} ({some([path.name for path in unused])})" if unused else "no files"
    return (
        f"No cases were found in {mri}. Looked at any depth for DICOM series, and for NIfTI, NRRD or "
        "MetaImage files whose names say T1, T1Gd (t1c, t1ce), T2 or FLAIR, as in BraTS, BIDS or nnU-Net, "
        "or that lie in a folder for each patient. "
        f"Saw {saw}. A manifest can name any files: see `radiogenomics check --help`."
    )
