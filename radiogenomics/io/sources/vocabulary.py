"""What the words in a file name, a series description or a segment's name say."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from radiogenomics.core.cells import MONTHS
from radiogenomics.core.regions import REGIONS
from radiogenomics.core.sequences import KINDS, MAPS, TIME_SERIES

MASK = "mask"
# What an outline may show, besides the REGIONS. Whether TUMOUR includes the oedema, the other outlines tell.
TUMOUR, RESECTION, NO_TUMOUR = "tumour", "cavity", "none"
ANATOMY = frozenset({"T1", "T2", "FLAIR"})

# Each meaning, and the tokens that carry it.
_TOKENS = {
    **{name: kind.tokens for name, kind in KINDS.items()},
    "post": "post c ce gd gad gado gadolinium gadolinio km mdc con contrast contraste enhanced postcon "
    "postcontrast postgad postgd dotarem gadovist gadavist magnevist multihance omniscan prohance",
    "pre": "pre precon precontrast pregad unenhanced native nativ wo without non noncontrast nocontrast",
    "gradient": "gre ffe fl2d fl3d",
    "mask": "seg segm segs segmentation segmentations dseg mask masks label labels labelmap roi truth gt "
    "groundtruth glistrboost annotation",
    TUMOUR: "tumor tumour lesion glioma gtv ot tumormask tumourmask tumorseg",
    "brain": "brain",
    "tissue": "brainmask parenchyma bet hdbet head skull ventricle ventricles wm gm csf tissue aseg atlas",
    # Both of these rule a scan out, but the first kind may also be part of an id, as in sub-01.
    "other": "swi swan tof mra mrv mip minip asl bold fmri phase star hemo stir ciss fiesta sub subtraction "
    "probseg loc survey calibration spine cspine screensave screenshot dce local locs real imag pha phs pjn",
    "never": "localizer localiser scout fat outphase imaginary phmag t2star inv1 relaxometry mese megre "
    "b0 b800 b1000 tracew",
    "map": "map maps",
    "PD": "pd pdw proton",
    "echo": "echo1",
    "DWI": "dwi dti diff diffusion",
    "DSC": "dsc perf perfusion pwi bolus",
    "better": "manual corrected manuallycorrected final",
    "worse": "bias unstripped automated auto approx old copy backup",
    "combined": "water uni uniden",  # the image that a Dixon or MP2RAGE sequence is acquired for
    "plain": "ax axial tra sag sagittal cor coronal 2d 3d se tse fse fs iso weighted mr mri img image "
    "scan eddy ap reg registered stripped resampled norm n4 repeat new",
}
_HARMLESS = {
    *["nii", "gz", "nrrd", "mha", "dcm", "run", "acq", "desc", "rec", "ses", "space", "echo", "part", "mag"],
    *["ed", "et", "net", "ncr", "tc", "wt"],
}
_MEANING = {token: meaning for meaning, tokens in _TOKENS.items() for token in tokens.split()}
_COMPOUNDS = {"mp2rage": ("T1",), "unit1": ("T1", "combined"), "pdt2": ("PD", "T2")}
_WEIGHTED = re.compile(
    r"(?:[se]|[23]d|ax|axial|sag|cor|(?P<before>ce?|gd|post|pre))?"
    r"(?P<kind>t[12]|flair|mprage)(?:wi?)?(?P<after>[a-z]*)"
)
_AFTER = {"": "plain", "n": "pre", "f": "FLAIR", "s": "other"}
_GAP = r"[\W_]*"
# What several words or a sign say together, and the token that says the same.
_PHRASES = {
    r"\+\s*cm?": "c",
    r"w/o|\s-c|c-(?=\s|$)|(no|ohne|sans|sin|senza|zonder)[\W_]*(contrast\w?|km|mdc|gd|gado?)": "pre",
    r"t2\*|t2starw?": "t2star",
    r"dark[\W_]fluid": "flair",
    r"mp-rage": "mprage",
    rf"ground{_GAP}truth": "truth",
    r"fl:([a-z]/)?|fl_[a-e]_": "scan",  # GE's prefix for a filtered copy, and dcm2niix's spelling of it
    rf"fat{_GAP}(sat|sup)[a-z]*|in{_GAP}phase": "fs",
    rf"(out({_GAP}of)?|opp(osed)?){_GAP}phase|fat{_GAP}(frac[a-z]*|only)": "fat",
    r"inv[-_ ]?[12](?!\d)": "inv1",
    rf"([tr][12](star)?|pd|mtr|b[01]|field|bias){_GAP}(map(s|ping|hz)?|rho|field)": "relaxometry",
    rf"lo[ck]ali[sz]ers?|locator|(3|tri|three){_GAP}pl(ane)?s?(loc)?|smartbrain|aah?(ead)?scout": "localizer",
    r"echo[-_ ]?\d\d?(?!\d)": "echo1",
    # These mean something only in their place, so they just stay in one piece.
    rf"non?{_GAP}(contrast{_GAP})?enh(ancing)?": "nonenhancing",
    rf"(without|minus|excl[a-z]*|no){_GAP}o?edema": "core",
    rf"(with|plus|incl[a-z]*|and|\+){_GAP}o?edema": "whole",
    r"(eq|tilt|crop)_\d(?!\d)": "resliced",
}
_PHRASE = re.compile("|".join(_PHRASES))
_TOKEN = re.compile(rf"(?:{_PHRASE.pattern})(?:(?<![a-z])|(?![a-z]))|[^\W_]+", re.IGNORECASE)

# Words of an outline's name. In a scan's they may be an id, as WT is for wild-type.
_OF_TUMOUR = r"(tumou?r|lesion)?(core|region|mask|seg)?"
_OUTLINES = {
    "NET": rf"(ne[ck]ro(s[ie]s?|tic)?|nonenhancing|cyst(ic)?){_OF_TUMOUR}|ncr(net)?|netc?|nec|ncet?",
    "ED": rf"(peritumou?ral)?(o?edema(tous)?|(oe|ö)dem|infiltrat(ion|ed|ing|ive)){_OF_TUMOUR}|ed|snfh",
    "ET": rf"(contrast)?enh(anc(ing|ed|ement|e))?{_OF_TUMOUR}|c?et|ce",
    "TC": r"(tumou?r)?core(tumou?r|mask)?|tc",
    "WT": rf"whole{_OF_TUMOUR}|wt",
    TUMOUR: r"gtv[a-z]?\d*",
    RESECTION: r"(resection)?cavity|resection|rc",
    "other": r"[cpi]tv[a-z]{0,4}\d*|prv\d*",  # radiotherapy's target volumes, which add a margin
    "tissue": r"body|external|skin|scalp|bone|brainstem|cerebell(um|ar)|cerebrum|chiasma?|optic(nerve|nrv)?"
    r"|eyes?|eyeball|lens|orbit|retina|cochlea|pituitary|hippocampus|thalamus|cord|spinalcord|lacrimal"
    r"|parotid|oars?|organs?|couch|matter|cortex|cerebrospinal|ventricular|vessels?|tracts?|wholebrain",
}
# What pipelines append to the name of a scan that they have moved, and of one that they have not.
_MOVED = re.compile(
    r"r2s|(co)?reg(istered|istration)?|warp(ed)?|aligned|res(ampled|liced)|rigid|affine|flirt|ants|syn"
    r"|(mni|sri)\d*|template|std|transformed|moved"
)
_PROCESSED = re.compile(
    r"(hd)?bet|brain|ss|(skull|synth)?strip(ped)?|skull|noskull|extracted|masked|defaced|bc|bfc|n4(itk|bc)?"
    r"|(bias)?corr(ected)?|bias|unbiased|(de)?noised?|den|susan|norm(ali[sz]ed)?|zscored?|(re)?scaled|matched"
    r"|crop(ped)?|padded|reorient(ed)?|ras|lps|lpi|rai|conformed|(pre)?proc(essed)?|pp|raw|orig(inal)?|captk"
    r"|(iso)?\d(p\d+)?mm|iso|isotropic|to|in|space|eq|tilt|i\d{5}|nd|rms|images|pred(icted|iction)?|nnunet"
)
_DIXON = re.compile(r"dixon|flex|ideal|vibe|lava|thrive", re.IGNORECASE)
_TOWARDS = re.compile(r"to|in|on|onto|2|(co)?reg(istered)?")
_ECHO = re.compile(r"(?:[\W_]e|(?i:echo)[-_ ]?)(\d\d?)(?![^\W_])")


class Name(NamedTuple):
    said: set[str]
    before: str  # the words that say nothing known, before those for the scan; often an id
    after: str  # and after them


@lru_cache(maxsize=4096)
def tokens(text: str) -> tuple[re.Match[str], ...]:
    return tuple(_TOKEN.finditer(text))


@lru_cache(maxsize=4096)
def _spelling(token: str) -> str:
    token = token.lower()
    phrases = _PHRASES if _PHRASE.fullmatch(token) else {}
    return next((word for phrase, word in phrases.items() if re.fullmatch(phrase, token)), token)


@lru_cache(maxsize=4096)
def _meanings(word: str) -> frozenset[str]:
    """What a word means wherever it stands. Empty for one that says nothing known, such as part of an id."""
    if word in _MEANING or word in _COMPOUNDS:
        return frozenset(_COMPOUNDS.get(word) or [_MEANING[word]])
    match = _WEIGHTED.fullmatch(word)
    if not match or not (after := _AFTER.get(match["after"]) or _MEANING.get(match["after"])):
        return frozenset()
    return frozenset([_MEANING[match["kind"]], after, _MEANING.get(match["before"], "plain")])


@lru_cache(maxsize=4096)
def _outline_meanings(word: str) -> frozenset[str]:
    return frozenset(meaning for meaning, pattern in _OUTLINES.items() if re.fullmatch(pattern, word))


@lru_cache(maxsize=4096)
def is_processing(token: str) -> bool:
    """Whether a word is one that pipelines append. Two capitals may be a patient's initials."""
    word, initials = _spelling(token), len(token) < 3 and token.isalpha() and token.isupper()
    return not initials and bool(_MOVED.fullmatch(word) or _PROCESSED.fullmatch(word))


@lru_cache(maxsize=4096)
def _read(text: str, outline: bool | None) -> tuple[tuple[re.Match[str], frozenset[str]], ...]:
    """Each token, with what it means in its place."""
    found = tokens(text)
    spelt = [_spelling(token[0]) for token in found]
    anywhere = {meaning for word in spelt for meaning in _meanings(word)}
    if outline is None:
        outline = "mask" in anywhere or anywhere.isdisjoint([*KINDS, *TIME_SERIES])
    subjects = {"mask", TUMOUR, *REGIONS, *(anywhere & ANATOMY or [*MAPS, *TIME_SERIES])}
    read, earlier, is_target = [], set[str](), False
    for index, (token, word) in enumerate(zip(found, spelt, strict=True)):
        said, previous, following = set(_meanings(word)), spelt[index - 1], spelt[index + 1 : index + 2]
        if outline:
            said |= _outline_meanings(word)
        if earlier & ANATOMY and said & ANATOMY:  # flair_to_t1 and flair_t1_space are no T1
            is_target |= bool(_TOWARDS.fullmatch(previous)) or ("T1" in said and following == ["space"])
        if is_target and said & {*ANATOMY, "post", "pre"}:
            said = {"moved"}
        elif word == "native" and "post" in earlier:  # its space, not its contrast
            said = {"plain"}
        elif (
            len(word) < 4
            and (earlier or "ph" in following)
            and (appended := _appended(token[0], earlier, text, following))
        ):
            said = {appended}
        elif earlier & subjects and is_processing(token[0]):
            said.add("moved" if _MOVED.fullmatch(word) else "plain")
        read.append((token, frozenset(said)))
        earlier |= said
    return tuple(read)


def _appended(token: str, earlier: set[str], text: str, following: list[str]) -> str | None:
    """What a scanner or dcm2niix means by adding this to a series' name."""
    word, of_a_series = token.lower(), earlier & {*ANATOMY, "gradient", "DWI", "PD", "echo"}
    if word.isdecimal():
        return None
    is_initials = token == "PH" and "".join(following).isdecimal()
    if of_a_series and word in ("ph", "opp") and not is_initials:
        return "never"
    if "mp2rage" in text.lower() and earlier and word in ("t1", "div") and following == ["images"]:
        return "never"  # Siemens' T1 map
    if _DIXON.search(text) and earlier and word in ("f", "ff", "op", "out", "opp"):
        return "never"
    if of_a_series and word in ("w", "ip"):
        return "combined" if word == "w" and (_DIXON.search(text) or not following) else "plain"
    if "combined" in earlier and word == "den":
        return "better"
    return "echo" if re.fullmatch(r"e\d\d?", token) and (of_a_series or following == ["ph"]) else None


def words(text: str, *, outline: bool | None = None) -> set[str]:
    """The meanings in a text. `outline` says whether it names a mask; by default the text itself tells."""
    return {meaning for _, said in _read(text, outline) for meaning in said}


def is_understood(text: str, *, outline: bool | None = None) -> bool:
    return all(said for _, said in _read(text, outline))


def echo_number(stem: str) -> int:
    """As dcm2niix and BIDS append it; 0 if there is none."""
    return int(match[1]) if (match := _ECHO.search(stem)) else 0


def is_ruled_out(said: set[str]) -> bool:
    """Whether these meanings tell of a localiser, a relaxation map, phase, fat or another unused image.

    A name that is neither ruled out nor has a role says nothing, and its image may be any sequence.
    """
    anatomy = said & ANATOMY
    if said & {"other", "never"} or (anatomy == {"T2"} and "gradient" in said):  # that is a T2*
        return True
    if "mask" in said or (not anatomy and said & {TUMOUR, RESECTION, *REGIONS}):
        return bool(said & {"brain", "tissue"}) and said.isdisjoint({TUMOUR, *REGIONS} - {"WT"})
    return "map" in said if anatomy else bool(said & {"tissue", "PD"})


def role_of(said: set[str], *, maps: bool = True) -> str | None:
    """The sequence, map or series that these meanings name, or MASK."""
    anatomy = said & ANATOMY
    if is_ruled_out(said):
        return None
    if "mask" in said or (not anatomy and said & {TUMOUR, RESECTION, *REGIONS}):
        return MASK
    if maps and (named := [name for name in MAPS if name in said]) and not anatomy:
        return named[0]
    if "T1" in said and "T2" not in said:  # a T1 FLAIR is T1-weighted
        return "T1Gd" if "post" in said and "pre" not in said else "T1"
    if anatomy:
        return "FLAIR" if "FLAIR" in said else None if "T1" in said else "T2"
    return next((name for name in ("DSC", "DWI") if name in said), None)


def scan_of_mask(said: set[str]) -> str | None:
    """The sequence that a mask's name mentions, unless it also says that the mask was moved."""
    return None if "moved" in said else role_of(said & {*ANATOMY, "post", "pre"})


def region_of(said: set[str]) -> str:
    """The part of a tumour that an outline's meanings name; empty if they name none."""
    if {"ET", "NET"} <= said:
        return "TC"
    return next(
        (region for region in (RESECTION, "NET", "ED", "ET", "TC", "WT", TUMOUR) if region in said), ""
    )


def structure_named(name: str) -> str:
    """What a segment or label of this name shows: a region, TUMOUR, RESECTION or NO_TUMOUR; else empty."""
    text = re.sub(r"(?<=[a-z]{3})(?=[A-Z])|(?<=[A-Za-z]{2})(?=\d)|_", " ", name).lower()
    said = words(text, outline=True)
    region, is_organ = region_of(said), said & {"brain", "tissue"} and text.strip() != "tissue"
    spared = (
        r"^none$|background|normal\b(?<!abnormal)|healthy|anatomical|margin|\bring\b(?!.*enh)|gtv.*(\+|mm\b)"
    )
    spared += r"|\b(no|non|minus|without)\W*(tumou?r|gtv)|\b[cpi]tv|brain.*gtv"
    if re.search(spared, text) or (is_organ and region in ("", "WT") and TUMOUR not in said):
        return NO_TUMOUR
    if region in ("", TUMOUR, "NET") and (said & {"FLAIR", "T2"} or "hyperintens" in text):
        # BraTS's "surrounding non-enhancing FLAIR hyperintensity" leaves the core out.
        return "ED" if region == "NET" or "surrounding" in text else "WT"
    return region or (TUMOUR if re.search(r"tumou?r|neoplasm|\bmass\b|gbm|blastoma|lesion", text) else "")


def split_name(stem: str, *, outline: bool | None = None) -> Name:
    """What a file name says of which scan it is, and of whose. `P01_t1_post` gives a T1-Gd and P01."""
    read, everything = _read(stem, outline), words(stem, outline=outline)
    unknown = [index for index, (_, said) in enumerate(read) if not said]
    if not unknown:
        return Name(everything, "", "")
    head, tail = (
        {meaning for _, said in part for meaning in said}
        for part in (read[: unknown[0]], read[unknown[-1] :])
    )
    anywhere = everything & {"never", "combined"}
    if _names_an_image(tail, everything):
        return Name(tail | anywhere, stem[: read[unknown[-1]][0].end()], "")
    if _names_an_image(head, everything):
        # Contrast may be noted anywhere: t1_fl3d_tra_post.
        anywhere |= everything & {"post", "pre", "map", "moved"}
        return Name(head | anywhere, "", stem[read[unknown[0]][0].start() :])
    said = everything - set(MAPS) | everything & {"ADC", "rCBV"}
    subject = next((index for index, (_, own) in enumerate(read) if role_of(set(own))), 0)
    before, after = [i for i in unknown if i < subject], [i for i in unknown if i > subject]
    if not (before and after):
        return Name(said, stem, "")
    return Name(said, stem[: read[before[-1]][0].end()], stem[read[after[0]][0].start() :])


def _names_an_image(part: set[str], whole: set[str]) -> bool:
    """Whether a part of a name says what the image is. The bet of t1_foo_bet does not."""
    return bool(
        role_of(part) or part & {"mask", "other", "never"} or ("tissue" in part and not whole & ANATOMY)
    )


def harmless_name(name: str, public: Iterable[str]) -> str:
    """A file name without the words that could be a patient's name, number or date."""
    allowed = {token[0].lower() for text in public for token in tokens(text)} | _HARMLESS
    # A short word that is known only by its place may be initials.
    unknown = [
        token[0]
        for token, said in _read(name, True)
        if not (_meanings(_spelling(token[0])) or token[0].lower() in allowed)
        and not (said and (len(token[0]) > 3 or not token[0].isalpha()))
    ]

    def shown(token: re.Match[str]) -> str:
        # A short number or a letter tells t1_2 from t1_3. With more beside it, it may be a date or initials.
        short = token[0].isascii() and len(token[0]) < (4 if token[0].isdigit() else 2)
        alone = sum(word[0].isdigit() == token[0].isdigit() for word in unknown) == 1 and not has_month
        counter = name[: token.start()].endswith("run-")
        return token[0] if token[0] not in unknown or (short and (alone or counter)) else "*"

    has_month = any(word[:3].lower() in MONTHS for word in unknown)
    return _TOKEN.sub(shown, name)
