"""What the words in a file name or a series description say about a scan."""

import re
from collections.abc import Iterable
from functools import lru_cache

from radiogenomics.core.cells import MONTHS
from radiogenomics.core.sequences import KINDS, MAPS

MASK = "mask"

# Each meaning, and the tokens that carry it.
_TOKENS = {
    **{name: kind.tokens for name, kind in KINDS.items()},
    "post": "post c ce gd gad gado gadolinium gadolinio km mdc con contrast contraste enhanced postcon "
    "postcontrast postgad postgd dotarem gadovist gadavist magnevist multihance omniscan prohance",
    "pre": "pre precon precontrast pregad unenhanced native nativ wo without non noncontrast nocontrast",
    "gradient": "gre ffe fl2d fl3d",
    "mask": "seg segm segs segmentation segmentations dseg mask masks label labels labelmap roi truth gt "
    "groundtruth glistrboost annotation",
    "tumour": "tumor tumour lesion glioma gtv ot tumormask tumourmask tumorseg",
    "brain": "brain",
    "tissue": "brainmask parenchyma bet hdbet head skull ventricle ventricles wm gm csf tissue aseg atlas",
    "other": "swi swan tof mra mrv mip minip asl bold fmri phase star hemo stir ciss fiesta sub subtraction "
    "probseg loc localizer localiser scout survey calibration spine cspine screensave screenshot dce",
    "DWI": "dwi dti diff diffusion",
    "DSC": "dsc perf perfusion pwi",
    "better": "manual corrected manuallycorrected final",
    "worse": "bias unstripped automated auto approx old copy backup",
    "plain": "ax axial tra sag sagittal cor coronal 2d 3d se tse fse fs iso weighted mr mri img image "
    "scan eddy ap reg registered stripped resampled norm n4 repeat new map",
}
_HARMLESS = {
    *[
        "nii",
        "gz",
        "nrrd",
        "mha",
        "dcm",
        "run",
        "acq",
        "desc",
        "rec",
        "ses",
        "space",
        "echo",
        "edema",
        "oedema",
        "necrosis",
        "necrotic",
        "enhancing",
    ],
    *["nonenhancing", "core", "whole", "cavity", "cyst", "ed", "et", "net", "ncr", "tc", "wt"],
}
_MEANING = {token: meaning for meaning, tokens in _TOKENS.items() for token in tokens.split()}
_WEIGHTED = re.compile(
    r"(?:[se]|[23]d|ax|axial|sag|cor|(?P<before>ce?|gd|post|pre))?"
    r"(?P<kind>t[12]|flair|mprage)(?:wi?)?(?P<after>[a-z]*)"
)
_AFTER = {"": "plain", "n": "pre", "f": "FLAIR", "s": "other"}
# What several words or a sign say together, and the token that says the same.
_PHRASES = {
    r"\+\s*cm?": "c",
    r"w/o|\s-c|c-(?=\s|$)|(no|ohne|sans|sin|senza|zonder)[\W_]*(contrast\w?|km|mdc|gd|gado?)": "pre",
    r"t2\*": "t2star",
    r"dark[\W_]fluid": "flair",
    r"mp-rage": "mprage",
}
_TOKEN = re.compile(rf"(?:{'|'.join(_PHRASES)})(?![a-z])|[^\W_]+", re.IGNORECASE)


def tokens(text: str) -> list[re.Match[str]]:
    return list(_TOKEN.finditer(text))


@lru_cache(maxsize=4096)
def meanings(token: str) -> frozenset[str]:
    """Empty for a token that says nothing known, such as part of an id."""
    token = token.lower()
    token = next((word for phrase, word in _PHRASES.items() if re.fullmatch(phrase, token)), token)
    if token in _MEANING:
        return frozenset([_MEANING[token]])
    match = _WEIGHTED.fullmatch(token)
    if not match or not (after := _AFTER.get(match["after"]) or _MEANING.get(match["after"])):
        return frozenset()
    return frozenset([_MEANING[match["kind"]], after, _MEANING.get(match["before"], "plain")])


def words(text: str) -> set[str]:
    return {meaning for token in tokens(text) for meaning in meanings(token[0])}


def role_of(said: set[str], *, maps: bool = True) -> str | None:
    """The sequence, map or series that these meanings name, or MASK."""
    anatomy = said & {"T1", "T2", "FLAIR"}
    if "other" in said or (anatomy == {"T2"} and "gradient" in said):  # that is a T2*
        return None
    if "mask" in said or ("tumour" in said and not anatomy):
        return MASK if "tumour" in said or not said & {"brain", "tissue"} else None
    if "tissue" in said and not anatomy:
        return None
    if maps and (named := [name for name in MAPS if name in said]) and not anatomy:
        return named[0]
    if "T1" in said and "T2" not in said:  # a T1 FLAIR is T1-weighted
        return "T1Gd" if "post" in said and "pre" not in said else "T1"
    if anatomy:
        return "FLAIR" if "FLAIR" in said else None if "T1" in said else "T2"
    return next((name for name in ("DSC", "DWI") if name in said), None)


def split_name(stem: str) -> tuple[str, set[str]]:
    """What a file name says of whose scan it is, and of which scan. `P01_t1_post` gives P01 and a T1-Gd."""
    found = tokens(stem)
    known = [bool(meanings(token[0])) for token in found]
    if all(known):
        return "", words(stem)
    first, last = found[known.index(False)], found[len(found) - 1 - known[::-1].index(False)]
    for identity, rest in (
        (stem[: last.end()], stem[last.end() :]),
        (stem[first.start() :], stem[: first.start()]),
    ):
        said = words(rest)
        if said & {"other", "tissue"} or role_of(said):
            # Contrast may be noted anywhere: t1_fl3d_tra_post.
            return identity, said | (words(stem) & {"post", "pre"} if rest != stem[last.end() :] else set())
    return stem, words(stem) - set(MAPS) | words(stem) & {"ADC", "rCBV"}


def harmless_name(name: str, public: Iterable[str]) -> str:
    """A file name without the words that could be a patient's name, number or date."""
    allowed = {token[0].lower() for text in public for token in tokens(text)} | _HARMLESS
    unknown = [
        token[0] for token in tokens(name) if not meanings(token[0]) and token[0].lower() not in allowed
    ]

    def shown(token: re.Match[str]) -> str:
        # A short number or a letter tells t1_2 from t1_3. With more beside it, it may be a date or initials.
        short = token[0].isascii() and len(token[0]) < (4 if token[0].isdigit() else 2)
        alone = sum(word[0].isdigit() == token[0].isdigit() for word in unknown) == 1 and not has_month
        counter = re.search(r"(run|echo)-$", name[: token.start()])
        return token[0] if token[0] not in unknown or (short and (alone or counter)) else "*"

    has_month = any(word[:3].lower() in MONTHS for word in unknown)
    return _TOKEN.sub(shown, name)
