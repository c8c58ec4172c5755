"""From prepared scans and a tumour mask to the features."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from radiogenomics.core.aligned import AlignedCase, Atlas, TumourMask
from radiogenomics.core.case import Quality
from radiogenomics.core.image import Image, LabelMap
from radiogenomics.core.settings import Settings
from radiogenomics.features.case import case_features
from radiogenomics.features.surgical.survey import Survey, place_areas, survey_case
from radiogenomics.imaging.engines import Engines, Source
from radiogenomics.imaging.normalise import fit_atlas, match_intensities
from radiogenomics.imaging.prepare import Prepared
from radiogenomics.preprocess.atlas_warp import AtlasWarp
from radiogenomics.preprocess.checks import check_extent, check_labels
from radiogenomics.preprocess.resample import resample_labels
from radiogenomics.preprocess.ventricles import find_ventricles

WarpStep = Callable[[Quality], AtlasWarp]


class Analysis(NamedTuple):
    aligned: AlignedCase
    warp: AtlasWarp
    survey: Survey
    features: dict[str, float]


@dataclass(frozen=True)
class Analyser:
    """The settings, with the engines and the packaged references that they name."""

    settings: Settings
    engines: Engines
    atlas: Atlas
    quantiles: dict[str, np.ndarray]
    areas: Callable[[], Iterable[tuple[Sequence[str], LabelMap]]]

    def match(self, prepared: Prepared, labels: LabelMap, quality: Quality) -> dict[str, Image]:
        engines = self.engines if self.settings.preprocess.correct_bias else None
        return match_intensities(prepared, labels, self.quantiles, engines, quality)

    def analyse(
        self,
        prepared: Prepared,
        tumour: TumourMask,
        maps: Mapping[str, Source],
        quality: Quality,
        *,
        given_mask: bool,
        cached: Callable[[WarpStep], AtlasWarp] | None = None,
    ) -> Analysis:
        """Every feature of a tumour that is not empty. `cached` may stand in for running the registration."""
        labels, atlas = resample_labels(tumour.labels, prepared.brain.grid), self.atlas
        images = self.match(prepared, labels, quality)
        brain = prepared.brain.with_data(prepared.brain.data | labels.mask())
        check_extent(labels, prepared.brain, prepared.anchor_grid.canonical().spacing, quality)
        if given_mask:
            check_labels(images, labels, quality)

        def register(said: Quality) -> AtlasWarp:
            return fit_atlas(prepared, labels, atlas.template, self.engines, said)

        warp = cached(register) if cached else register(quality)
        regions, expected = warp.pull([atlas.regions, atlas.ventricles], brain.grid)
        ventricles = find_ventricles(images, brain, labels.mask(), expected)
        case = AlignedCase(images, brain, labels, tumour.labels, tumour.known_regions, regions, ventricles)
        if maps:
            from radiogenomics.imaging.maps import align_maps

            case = replace(case, images=images | align_maps(maps, prepared, case, self.engines, quality))
        survey = survey_case(case, warp, place_areas(self.areas(), warp, brain.grid))
        features = case_features(case, self.settings.features)
        return Analysis(
            case, warp, survey, features | (survey.columns if self.settings.features.surgical else {})
        )
