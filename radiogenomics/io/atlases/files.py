"""Atlases as people keep them: a label map with a table of names, masks, or probability maps."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import numpy as np

from radiogenomics.core.case import Quality
from radiogenomics.core.cells import NUMBER, column_key
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import LabelMap, bounding_box
from radiogenomics.core.settings import PackedAtlas
from radiogenomics.io import limits
from radiogenomics.io.atlases.packaged import load_atlas, pack
from radiogenomics.io.images.volumes import file_scan, read_file, to_volume
from radiogenomics.io.tables.rows import read_rows
from radiogenomics.preprocess.resample import resample_labels, sample

IMAGE_ENDING = re.compile(r"\.(nii(\.gz)?|nrrd|mha)$", re.IGNORECASE)
TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx")
LABELS_PER_MAP = 255
LEAST_INSIDE_BRAIN = 0.5


def pack_atlas(path: Path, most_regions: int) -> list[PackedAtlas]:
    """One file, or every image in a folder."""
    files = [path]
    if path.is_dir():
        files = sorted(p for p in path.iterdir() if IMAGE_ENDING.search(p.name) and p.name[0] != ".")
        if not files:
            raise InputError(f"{path} holds no NIfTI, NRRD or MHA image to use as an atlas.")
    packed: list[PackedAtlas] = []
    for file in files:
        maps = [(names, labels) for names, labels in _label_maps(file, most_regions) if labels.data.any()]
        _check_space(file, [labels for _, labels in maps])
        grid = load_atlas().regions.grid
        packed += [pack(names, resample_labels(labels, grid)) for names, labels in maps]
        limits.enforce(path, sum(len(atlas.regions) for atlas in packed), most_regions, "regions")
    return packed


def _label_maps(path: Path, most_regions: int) -> Iterator[tuple[list[str], LabelMap]]:
    scan, quality = file_scan(path), Quality()
    volume = to_volume(read_file(scan, quality), scan, quality, series=True, labels=True)
    if quality.doubts:
        raise InputError(f"{path} cannot be used as an atlas: {quality.doubts[0]}.")
    stem = IMAGE_ENDING.sub("", path.name)
    tables = [table for ending in TABLE_ENDINGS if (table := path.with_name(stem + ending)).is_file()]
    names = read_region_names(tables[0]) if tables else {}

    def named(number: int) -> str:
        if names and number not in names:
            raise InputError(f"{tables[0]} gives no name for the label {number} of {path.name}.")
        return _column_name(stem, names.get(number) or str(number))

    def cropped(labels: np.ndarray) -> LabelMap:
        whole = LabelMap(labels.astype(np.uint8), volume.affine)
        return whole.crop(bounding_box(labels, 1)) if labels.any() else whole

    if volume.data.ndim == 4:
        count = volume.data.shape[3]
        limits.enforce(path, count, most_regions, "regions")
        first = 0 if 0 in names and count not in names else 1
        for index in range(count):
            yield [named(first + index)], cropped(_likely(volume.data[..., index]))
        return
    data = np.maximum(np.nan_to_num(volume.data), 0)
    values = np.unique(data[data > 0])
    if len(values) < 2 or not _holds_labels(data, values, bool(names)):
        yield [_column_name(stem)], cropped(_likely(data))
        return
    limits.enforce(path, len(values), most_regions, "regions")
    numbers = np.rint(values).astype(int).tolist()
    ranks = np.searchsorted(values, data, side="right")
    for start in range(0, len(values), LABELS_PER_MAP):
        chosen = (ranks > start) & (ranks <= start + LABELS_PER_MAP)
        yield list(map(named, numbers[start : start + LABELS_PER_MAP])), cropped((ranks - start) * chosen)


def _holds_labels(data: np.ndarray, values: np.ndarray, has_names: bool) -> bool:
    """Percentages are whole numbers too, but they change from voxel to voxel."""
    if np.abs(values - np.rint(values)).max() > 0.01:
        return False
    neighbours = (data[1:] > 0) & (data[:-1] > 0)
    return has_names or bool(2 * np.count_nonzero(neighbours & (data[1:] == data[:-1])) >= neighbours.sum())


def _likely(chances: np.ndarray) -> np.ndarray:
    chances = np.nan_to_num(chances)
    return (chances > 0) & (chances >= chances.max() / 2)


def _check_space(path: Path, maps: list[LabelMap]) -> None:
    if not maps:
        raise InputError(f"{path} cannot be used as an atlas: it marks no voxel.")
    template = load_atlas().template
    points = np.vstack([labels.grid.to_world(np.argwhere(labels.data)) for labels in maps])
    inside = (sample(template.data, template.grid.to_indices(points).T) > 0).mean()
    if inside < LEAST_INSIDE_BRAIN:
        raise InputError(f"{path} is not in MNI space: only {inside:.0%} of it lies in the template's brain.")


def _column_name(*words: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", " ".join(words).casefold())) or "unnamed"


WHOLE_NUMBER = re.compile(r"\d+([.,]0+)?")
# Lines split by spaces: ITK-SNAP quotes the name at the end, and FreeSurfer puts a colour after it.
SPACED_LINES = (re.compile(r'(\d+)\s.*"(.*)"'), re.compile(r"(\d+)\s+(.*?)(?:(?:\s+\d+){4})?"))
# In order of preference: a table saved from a data frame has a row counter before its labels.
NUMBER_COLUMNS = ("label", "value", "index", "id", "number")
NAME_COLUMNS = ("name", "region", "label")


def read_region_names(path: Path) -> dict[int, str]:
    """A column of labels and one of names, with or without a header."""
    rows = [_cells(row) for row in read_rows(path, NAME_COLUMNS)[0] if not row[0].startswith("#")]
    # The body is the last run of rows with a number. A title may hold one too, but the header parts them.
    header: list[str] = []
    body: list[list[str]] = []
    for row in reversed(rows):
        if any(map(WHOLE_NUMBER.fullmatch, row)):
            body.append(row)
        elif body:
            header = list(map(column_key, row))
            break
    columns = list(zip_longest(*body, fillvalue=""))

    def choose(candidates: list[int], preferred: tuple[str, ...]) -> tuple[str, ...]:
        if not candidates:
            raise InputError(f"{path} needs a column of whole numbers, the labels, and a column of names.")
        titled = [n for title in preferred for n in candidates if header[n : n + 1] == [title]]
        return columns[[*titled, *candidates][0]]

    whole = [n for n, cells in enumerate(columns) if all(map(WHOLE_NUMBER.fullmatch, cells))]
    worded = [n for n, cells in enumerate(columns) if not all(NUMBER.fullmatch(c or "0") for c in cells)]
    numbers = [int(re.split("[.,]", cell)[0]) for cell in choose(whole, NUMBER_COLUMNS)]
    if len(set(numbers)) < len(numbers):
        raise InputError(f"{path} lists a label more than once.")
    return dict(sorted(zip(numbers, choose(worded, NAME_COLUMNS), strict=True)))


def _cells(row: list[str]) -> list[str]:
    matches = [pattern.fullmatch(row[0]) for pattern in SPACED_LINES] if len(row) == 1 else []
    return next((list(match.groups()) for match in matches if match), row)
