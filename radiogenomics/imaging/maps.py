"""A case's diffusion and perfusion maps, computed or ready-made, on the working grid."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import numpy as np

from radiogenomics.core.aligned import AlignedCase
from radiogenomics.core.case import Quality
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Grid, Image, LabelMap
from radiogenomics.core.regions import REGIONS
from radiogenomics.core.sequences import KINDS, MAPS, SEQUENCES
from radiogenomics.features.case import LEAST_COVERAGE
from radiogenomics.imaging.engines import Engines, Source
from radiogenomics.imaging.prepare import Prepared
from radiogenomics.preprocess.diffusion import TENSOR_MAPS, parse_gradients, tensor_maps
from radiogenomics.preprocess.foreground import clean
from radiogenomics.preprocess.perfusion import PERFUSION_MAPS, find_bolus, perfusion_maps, relative_volume
from radiogenomics.preprocess.resample import resample
from radiogenomics.preprocess.separable import smooth

LEAST_OVERLAP = 0.1  # of the brain or the scan, whichever is smaller
LEAST_REGISTERED_ML = 100  # a smaller piece of brain fits in too many places


def align_maps(
    sources: Mapping[str, Source], prepared: Prepared, case: AlignedCase, engines: Engines, quality: Quality
) -> dict[str, Image]:
    """Maps in their own units, NaN where unknown. One that cannot be made is NaN throughout, with a note."""
    aligner, brain, labels = _Aligner(sources, prepared, case, engines, quality), case.brain, case.labels
    maps: dict[str, np.ndarray] = {}

    @contextmanager
    def attempt(key: str, names: list[str]) -> Iterator[None]:
        maps.update(dict.fromkeys(names, np.full(brain.data.shape, np.nan, np.float32)))
        try:
            yield
        except InputError as error:
            quality.notes.append(f"No {', '.join(names)} features from {sources[key].name}: {error}")

    # Maps of one scan move together, led by the one that shows the most anatomy.
    for name in sorted(sources.keys() & set(MAPS), key=lambda name: (KINDS[name].group, KINDS[name].rank)):
        with attempt(name, [name]):
            maps[name] = aligner.ready_made(name)
    for key, yields, compute in (
        ("DWI", TENSOR_MAPS, aligner.diffusion),
        ("DSC", PERFUSION_MAPS, aligner.perfusion),
    ):
        wanted = [name for name in yields if name not in maps or np.isnan(maps[name]).all()]
        if key in sources and wanted:
            with attempt(key, wanted):
                maps |= {name: data for name, data in compute().items() if name in wanted}
    for name, data in maps.items():
        if np.isfinite(data).any() and (missed := _missed_regions(data, labels)):
            quality.notes.append(
                f"No {name} features in {', '.join(missed)}: the scan covers too little of it"
            )
        # Sources differ in their units by factors of a thousand, which this column shows at a glance.
        if np.isfinite(normal := data[aligner.normal]).any():
            quality.measures[f"normal_{name}"] = float(f"{np.nanmedian(normal):.3g}")
    return {name: Image(maps[name], brain.affine) for name in MAPS if name in maps}


class _Aligner:
    def __init__(
        self,
        sources: Mapping[str, Source],
        prepared: Prepared,
        case: AlignedCase,
        engines: Engines,
        quality: Quality,
    ) -> None:
        self.sources, self.engines, self.quality = sources, engines, quality
        self.images = {
            name: image.with_data(np.nan_to_num(image.data)) for name, image in case.images.items()
        }
        self.anchor = self.images["T1Gd" if "T1Gd" in self.images else next(iter(self.images))]
        # Whatever shares the grid of scans that came stripped has been aligned already.
        self.aligned_grid = prepared.anchor_grid.canonical() if prepared.came_stripped else None
        brain, labels, self.grid = case.brain, case.labels, case.brain.grid
        self.head = brain.mask() | labels.mask()
        self.normal = self.head & ~labels.mask()
        self.placed: list[tuple[str, Grid, np.ndarray]] = []

    def ready_made(self, name: str) -> np.ndarray:
        image = self.sources[name].read()
        known = np.isfinite(image.data) & _enclosed(np.nan_to_num(image.data) != 0)
        if not known.any():
            raise InputError("it is empty")
        values = image.with_data(np.where(known, image.data, np.nan))
        kind = KINDS[name].group
        matrix = next((m for k, grid, m in self.placed if k == kind and grid.matches(image.grid)), None)
        if matrix is None:
            matrix = self._place(name, values)
            self.placed.append((kind, image.grid, matrix))
        return self._carry(values, matrix)

    def diffusion(self) -> dict[str, np.ndarray]:
        series = self.sources["DWI"].read()
        if series.bval is None or series.bvec is None:
            raise InputError("it has no .bval and .bvec files of the same name")
        data = _frames(series.image)
        gradients = parse_gradients(series.bval, series.bvec, data.shape[3])
        unweighted = series.image.with_data(data[..., gradients.unweighted].mean(axis=3))
        matrix = self._place("DWI", unweighted)
        inside = self._inside(unweighted, data, matrix)
        return self._carry_all(tensor_maps(data[inside], gradients), inside, unweighted, matrix)

    def perfusion(self) -> dict[str, np.ndarray]:
        series = self.sources["DSC"].read()
        data = _frames(series.image)
        early = series.image.with_data(data[..., :5].mean(axis=3))
        matrix = self._place("DSC", early)
        inside = self._inside(early, data, matrix)
        signals = data[inside]
        normal = Image(self.normal.astype(np.float32), self.grid.affine)
        intact = resample(normal, early.grid, np.linalg.inv(matrix)).data[inside] > 0.5
        if not intact.any():
            raise InputError("it covers no normal brain")
        frame_s, echo_s = (_seconds(series.sidecar.get(key)) for key in ("RepetitionTime", "EchoTime"))
        bolus = find_bolus(signals[intact].mean(axis=0, dtype=float), frame_s)
        self.quality.measures["DSC_signal_drop"] = round(bolus.drop, 3)
        if frame_s:
            self.quality.measures["DSC_bolus_arrival_s"] = round(bolus.passage.start * frame_s, 1)
        if echo_s:
            self.quality.measures["DSC_peak_relaxation_per_s"] = round(-math.log1p(-bolus.drop) / echo_s, 2)
        maps = self._carry_all(perfusion_maps(signals, bolus, intact), inside, early, matrix)
        return maps | {"rCBV": relative_volume(maps["area"], self._white_matter())}

    def _place(self, name: str, image: Image) -> np.ndarray:
        """The matrix from the working grid's world to that of a map, or of a series' anatomical frame."""
        positive = image.with_data(np.where(np.isfinite(image.data) & (image.data > 0), image.data, 0))
        shared_ml = np.count_nonzero(resample(positive, self.grid).data[self.head]) * self.grid.voxel_ml
        own_ml = np.count_nonzero(positive.data) * positive.grid.voxel_ml
        if shared_ml <= LEAST_OVERLAP * min(own_ml, np.count_nonzero(self.head) * self.grid.voxel_ml):
            raise InputError("its header puts it where it does not overlap the head")
        if self.aligned_grid and positive.canonical().grid.matches(self.aligned_grid):
            return np.eye(4)
        if own_ml >= LEAST_REGISTERED_ML:
            with suppress(InputError):  # a map with no contrast
                alignment = self.engines.coregister(self.anchor, clean(positive, name), True)
                self.quality.measures[f"alignment_{name}"] = round(alignment.score, 3)
                if alignment.trusted:
                    return alignment.matrix
        self.quality.doubts.append(
            f"{self.sources[name].name} could not be registered, so it lies where its header puts it"
        )
        return np.eye(4)

    def _inside(self, anatomy: Image, frames: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        """The series' voxels that the brain touches and that hold a signal."""
        head = smooth(self.head.astype(np.float32), anatomy.grid.spacing.max() / 2 / self.grid.spacing)
        inside = resample(Image(head, self.grid.affine), anatomy.grid, np.linalg.inv(matrix)).data > 0.05
        inside &= np.isfinite(frames).all(axis=3) & (anatomy.data > 0)
        if inside.any():
            inside &= anatomy.data > 0.1 * np.median(anatomy.data[inside])
        if not inside.any():
            raise InputError("it holds no signal within the brain")
        return inside

    def _carry_all(
        self, found: dict[str, np.ndarray], inside: np.ndarray, anatomy: Image, matrix: np.ndarray
    ) -> dict[str, np.ndarray]:
        maps = {}
        for name, values in found.items():
            data = np.full(inside.shape, np.nan, np.float32)
            data[inside] = values
            maps[name] = self._carry(anatomy.with_data(data), matrix)
        return maps

    def _carry(self, image: Image, matrix: np.ndarray) -> np.ndarray:
        """Resample onto the working grid from the known voxels alone."""
        known = np.isfinite(image.data)
        total, weight = (
            resample(image.with_data(data.astype(np.float32)), self.grid, matrix).data
            for data in (np.where(known, image.data, 0), known)
        )
        return total / np.where(self.head & (weight >= 0.5), weight, np.nan)

    def _white_matter(self) -> np.ndarray:
        """The quarter of normal brain that is brightest on T1 (or darkest on T2), away from any border."""
        name = next(name for name in SEQUENCES if name in self.images)
        data = self.images[name].data
        whiteness = data if name.startswith("T1") else data[self.normal].max() - data
        blurred = smooth(np.where(self.normal, whiteness, 0), 2 / self.grid.spacing)
        return self.normal & (blurred >= np.percentile(blurred[self.normal], 75))


def _missed_regions(data: np.ndarray, labels: LabelMap) -> list[str]:
    tumour = labels.mask()
    known, voxel_labels = np.isfinite(data[tumour]), labels.data[tumour]
    parts = {region: known[np.isin(voxel_labels, members)] for region, members in REGIONS.items()}
    return [region for region, part in parts.items() if part.sum() < LEAST_COVERAGE * part.size]


def _frames(image: Image) -> np.ndarray:
    if image.data.ndim != 4:
        raise InputError("it is a single volume, not a series")
    return image.data


def _seconds(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and 0 < value < 60 else None


def _enclosed(filled: np.ndarray) -> np.ndarray:
    """Voxels between filled ones along every axis. A zero there is a value; elsewhere it is background."""
    enclosed = np.ones_like(filled)
    for axis in range(3):
        enclosed &= np.logical_or.accumulate(filled, axis)
        enclosed &= np.flip(np.logical_or.accumulate(np.flip(filled, axis), axis), axis)
    return enclosed
