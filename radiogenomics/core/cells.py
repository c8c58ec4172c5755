"""What the text in a table's cell means."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, timedelta

# Spellings of a missing value in any column: R's, spreadsheets', and those of TCGA and the GDC.
MISSING = frozenset(
    spelling
    for word in (
        *("", "NA", "N/A", "NaN", "-nan", "-nan(ind)", "NULL", "<NA>", "--", "'--"),
        *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
        *("[Not Available]", "[Not Applicable]", "[Not Evaluated]", "[Not Reported]"),
        *("[Unknown]", "[Discrepancy]", "[Pending]", "[Completed]"),
    )
    for spelling in (word, word.lower(), word.upper())
)
# Missing too, but only where a number or a class is expected. Matched against `column_key`.
_UNKNOWN = re.compile(
    "na|nd|nan|null|unk(nown)?|missing|pending|awaited|tbd|qns|untested|unavailable|unspecified"
    "|undetermined|indeterminate|inconclusive|(test)?failed|no(data|result|tissue|sample|info(rmation)?)"
    "|insufficient(tissue|material|sample|dna)?|(results?|tests?)pending"
    "|not(yet)?(available|applicable|reported|recorded|known|specified|tested|done|performed|determined"
    "|assessed|assessable|evaluated|evaluable|measured|analy[sz]ed)"
)
_PLACEHOLDER = re.compile(r"[-?._/\u2010-\u2014\u2212]*")

_EXPONENT = r"(?:[eE][-+]?\d+)?"
NUMBER = re.compile(rf"[-+]?(?:\d+\.?\d*|\.\d+){_EXPONENT}")
_NUMBER_BY_MARK = {
    ".": re.compile(rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[, ']\d{{3}})+)(?:\.\d*)?|\.\d+){_EXPONENT}"),
    ",": re.compile(rf"[-+]?(?:\d+|[1-9]\d{{0,2}}(?:[. ']\d{{3}})+)(?:,\d+)?{_EXPONENT}"),
}
_TO_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}

_FORMULA = re.compile(r"'*[-=+@\t\r].", re.DOTALL)
_INVISIBLE = re.compile("[\0\u200b\ufeff]")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def clean_cell(text: str) -> str:
    """A cell without padding, and without the apostrophe that `escape_cell` or a spreadsheet put first."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    text = text.strip()
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def escape_cell(text: str) -> str:
    """Keep a spreadsheet from running text as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def column_key(name: str) -> str:
    """Equal for `case_id`, `Case ID` and `case.id`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def is_unknown(cell: str) -> bool:
    """Whether the cell says that there is no value, as `-`, `N.D.`, `pending` and `not tested` do."""
    if cell in MISSING or _PLACEHOLDER.fullmatch(cell):
        return True
    return not cell.endswith(("+", "-")) and bool(_UNKNOWN.fullmatch(column_key(cell)))


def plain_digits(text: str) -> str:
    """Full-width digits, non-breaking spaces and typeset minus signs as ASCII."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("\u2212", "-")


def possible_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks under which these cells are numbers. Cells that are no number at all are ignored."""
    marks = set(_NUMBER_BY_MARK)
    for cell in cells:
        fitting = {mark for mark, number in _NUMBER_BY_MARK.items() if number.fullmatch(plain_digits(cell))}
        marks &= fitting or marks
    return marks


def with_decimal_point(cell: str, mark: str) -> str:
    """A number written with this decimal mark, as Python reads it. Other text is returned as it is."""
    plain = plain_digits(cell)
    return plain.translate(_TO_PLAIN[mark]) if _NUMBER_BY_MARK[mark].fullmatch(plain) else cell


def possible_number(cell: str) -> bool:
    return any(NUMBER.fullmatch(with_decimal_point(cell, mark)) for mark in ".,")


def possible_dates(text: str) -> dict[str, date]:
    """The dates that a cell may spell: under `dmy` and `mdy`, or under `any` where the order is plain."""
    text = re.sub(r"[T ]\d{1,2}:\d\d.*", "", plain_digits(text)).lower()
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):  # a spreadsheet's day count
        return {"any": date(1899, 12, 30) + timedelta(int(text[:5]))}
    parts = (
        [text[:4], text[4:6], text[6:]] if re.fullmatch(r"\d{8}", text) else re.findall(r"\d+|[a-z]+", text)
    )
    if len(parts) != 3:
        return {}
    named = any(part[:3] in MONTHS for part in parts)
    dates = {}
    for order in ("ymd", "dmy", "mdy"):
        year, month, day = (parts[order.index(letter)] for letter in "ymd")
        try:
            if len(year) == 4:
                number = MONTHS.index(month[:3]) + 1 if named else int(month)
                dates["any" if named or order == "ymd" else order] = date(int(year), number, int(day))
        except ValueError:
            continue
    return dates
