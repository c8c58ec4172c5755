"""The imaging steps, on images in memory. They write nothing, and warn of whatever `extract` would doubt."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from radiogenomics.core.case import Quality
from radiogenomics.core.errors import InputError, QualityWarning
from radiogenomics.core.image import Image, LabelMap
from radiogenomics.core.sequences import ANCHOR_ORDER, KINDS, MAPS, SEQUENCES
from radiogenomics.core.settings import Settings
from radiogenomics.imaging.engines import Source
from radiogenomics.imaging.prepare import Prepared, alignment_doubts, prepare
from radiogenomics.imaging.supplied import Proposal, take_supplied
from radiogenomics.imaging.tumour import find_tumour
from radiogenomics.io.config import resolve_settings
from radiogenomics.io.images.given import AnyImage, Given
from radiogenomics.io.images.masks import to_mask
from radiogenomics.options import Config
from radiogenomics.preprocess.denoise import THRESHOLD_IN_NOISE_SDS, estimate_noise, susan
from radiogenomics.preprocess.foreground import clean
from radiogenomics.study.engines import choose_engines, make_analyser

if TYPE_CHECKING:
    import pandas as pd


def denoise(image: AnyImage) -> Any:
    """The image with its noise smoothed by SUSAN (Smith and Brady 1997), at a level that it sets itself.

    Parameters
    ----------
    image : path, nibabel image or SimpleITK image

    Returns
    -------
    image
        On the same grid, and of the kind that was given; nibabel's for a path.

    Examples
    --------
    >>> scans, _ = rg.example_patient()
    >>> rg.denoise(scans["T1"]).shape == scans["T1"].shape
    True
    """
    with _heeding() as quality:
        given, scan = _cleaned(image, "The image", quality)
        return _changed(given, scan, susan(scan, THRESHOLD_IN_NOISE_SDS * estimate_noise(scan)))


def correct_bias(image: AnyImage, *, config: Config = None) -> Any:
    """The image with its bias field removed by N4 (Tustison et al. 2010), too stiff to follow a tumour.

    Parameters
    ----------
    image : path, nibabel image or SimpleITK image
    config : path or Settings
        Its [engines] table may choose ANTs.

    Returns
    -------
    image
        On the same grid, and of the kind that was given; nibabel's for a path.

    Examples
    --------
    >>> scans, _ = rg.example_patient()
    >>> rg.correct_bias(scans["T1"]).shape == scans["T1"].shape
    True
    """
    with _heeding() as quality:
        given, scan = _cleaned(image, "The image", quality)
        return _changed(given, scan, choose_engines(resolve_settings(config)).correct_bias(scan, None).image)


def strip_skull(image: AnyImage, *, config: Config = None) -> Any:
    """The brain mask of a T1, T1-Gd, T2 or FLAIR scan. A scan that is stripped already keeps its outline.

    Parameters
    ----------
    image : path, nibabel image or SimpleITK image
    config : path or Settings
        Its [preprocess] table may choose deepbet.

    Returns
    -------
    image
        Ones and zeros on the same grid, and of the kind that was given; nibabel's for a path.

    Examples
    --------
    >>> scans, _ = rg.example_patient()
    >>> 1000 < float(rg.strip_skull(scans["T1"]).get_fdata().sum()) * 0.027 < 1800
    True
    """
    with _heeding() as quality:
        given, prepared = _prepare({"the image": image}, resolve_settings(config), quality)
        return given.like(given.on_own_grid(prepared.brain))


@dataclass(frozen=True)
class Registration:
    """What `register` returns.

    Attributes
    ----------
    image : image
        The moving image on the fixed one's grid, and of its kind.
    transform : numpy.ndarray
        The 4 x 4 matrix that takes a point of the fixed image to the moving one, in RAS millimetres.
    score : float
        The share of the mutual information that an 8 mm shift destroys. Under 0.25 the result is doubtful.

    Examples
    --------
    >>> scans, _ = rg.example_patient()
    >>> rg.register(scans["FLAIR"], scans["T1Gd"]).transform.shape
    (4, 4)
    """

    image: Any
    transform: np.ndarray
    score: float
    _fixed: Given = field(repr=False)

    def apply(self, mask: AnyImage) -> Any:
        """A mask that lies on the moving image, moved to the fixed one's grid with its labels kept.

        Parameters
        ----------
        mask : path, nibabel image or SimpleITK image

        Returns
        -------
        image
            Of the mask's kind; nibabel's for a path.

        Examples
        --------
        >>> scans, labels = rg.example_patient()
        >>> int(rg.register(scans["FLAIR"], scans["T1Gd"]).apply(labels).get_fdata().max())
        4
        """
        given = Given.of(mask, "The mask", Quality())
        volume = given.volume(Quality(), labels=True)
        values = np.union1d(volume.data[volume.data > 0], np.zeros(1, volume.data.dtype))
        if len(values) > 256:
            raise InputError(f"{given.scan.name} holds {len(values)} values, so it is not a mask.")
        codes = LabelMap(np.searchsorted(values, np.nan_to_num(volume.data)).astype(np.uint8), volume.affine)
        return given.like(values[self._fixed.on_own_grid(codes, self.transform)], self._fixed.grid)


def register(
    moving: AnyImage, fixed: AnyImage, *, rigid: bool = False, config: Config = None
) -> Registration:
    """Two scans of one head, aligned by mutual information. They may differ in contrast, skull and pose.

    Parameters
    ----------
    moving, fixed : path, nibabel image or SimpleITK image
    rigid : bool
        Keep to 6 degrees of freedom. Otherwise 12 are used, unless they stretch the head by over 6%.
    config : path or Settings
        Its [engines] table may choose ANTs.

    Returns
    -------
    Registration
        With the moved `.image`, the `.transform`, and `.apply(mask)`.

    Examples
    --------
    >>> scans, _ = rg.example_patient()
    >>> aligned = rg.register(scans["FLAIR"], scans["T1Gd"], rigid=True)
    >>> aligned.image.shape == scans["T1Gd"].shape
    True
    """
    with _heeding() as quality:
        source, scan = _cleaned(moving, "moving", quality)
        target, anchor = _cleaned(fixed, "fixed", quality)
        settings = resolve_settings(config)
        found = choose_engines(settings).coregister(
            anchor, scan, rigid or settings.preprocess.coregistration == "rigid"
        )
        quality.doubts += alignment_doubts(found, source.scan.name, target.scan.name)
        moved = source.like(target.on_own_grid(source.image(quality), found.matrix), target.grid)
        return Registration(moved, found.matrix, found.score, target)


def segment_tumour(scans: Mapping[str, AnyImage], *, config: Config = None) -> Any:
    """The tumour's labels: 1 non-enhancing core, 2 oedema and 4 enhancing tumour. They equal `extract`'s.

    Parameters
    ----------
    scans : dict
        Images under any of the keys "T1", "T1Gd", "T2" and "FLAIR"; as scanned, or stripped and aligned.
    config : path or Settings

    Returns
    -------
    image
        On the grid, and of the kind, of the T1-Gd or else the T1, FLAIR or T2. Empty if no tumour is found.

    Examples
    --------
    >>> scans, _ = rg.example_patient()
    >>> sorted({int(label) for label in rg.segment_tumour(scans).get_fdata().flat})
    [0, 1, 2, 4]
    """
    with _heeding() as quality:
        settings = resolve_settings(config)
        anchor, prepared = _prepare(_sequences(scans, settings, quality), settings, quality)
        labels = find_tumour(prepared, choose_engines(settings), quality).labels
        quality.doubts += [] if labels.data.any() else ["no tumour was found in the scans"]
        return anchor.like(anchor.on_own_grid(labels))


def measure_case(
    scans: Mapping[str, AnyImage], mask: AnyImage | None = None, *, config: Config = None
) -> "pd.Series":  # noqa: UP037 (inspect.signature would need pandas, which is slow to import)
    """One patient's row of `extract`'s features.csv: every step from the scans to the measures.

    Parameters
    ----------
    scans : dict
        Images under any of the keys "T1", "T1Gd", "T2" and "FLAIR", and ready-made maps such as "ADC".
    mask : path, nibabel image or SimpleITK image
        The tumour. By default it is segmented.
    config : path or Settings

    Returns
    -------
    pandas.Series
        The features. Its `.attrs` hold what cases.csv would: `status`, `reason` and the quality measures.

    Examples
    --------
    >>> scans, labels = rg.example_patient()
    >>> features = rg.measure_case(scans, labels)
    >>> features.attrs["status"], bool(features["volume_ET_ml"] > 0)
    ('ok', True)
    """
    import pandas as pd

    with _heeding() as quality:
        analyser = make_analyser(settings := resolve_settings(config))
        _, prepared = _prepare(_sequences(scans, settings, quality), settings, quality)
        if mask is None:
            tumour = find_tumour(prepared, analyser.engines, quality)
        else:
            given = Given.of(mask, "The mask", quality)
            drawn = to_mask(given.stored, given.scan, settings.cases.label_scheme, quality)
            tumour = take_supplied(drawn, Proposal(given.scan.name), prepared, analyser.engines, quality)
        if not tumour.labels.data.any():
            raise InputError(
                "No tumour was found in the scans." if mask is None else "The mask marks no tumour."
            )
        used = [name for name in scans if name in MAPS and name in (settings.preprocess.sequences or MAPS)]
        maps = {name: _source(scans[name], name, quality) for name in used}
        analysis = analyser.analyse(prepared, tumour, maps, quality, given_mask=mask is not None)
    features = pd.Series(analysis.features, dtype=float)
    features.attrs = {"status": "review" if quality.doubts else "ok", "reason": "; ".join(quality.doubts)}
    features.attrs |= quality.measures
    return features


@contextmanager
def _heeding() -> Iterator[Quality]:
    yield (quality := Quality())
    for doubt in quality.doubts:
        warnings.warn(doubt, QualityWarning, stacklevel=4)


def _cleaned(image: AnyImage, name: str, quality: Quality) -> tuple[Given, Image]:
    given = Given.of(image, name, quality)
    return given, clean(given.image(quality), given.scan.name)


def _changed(given: Given, before: Image, after: Image) -> Any:
    """The given image plus what a step changed, so that its background and any offset stay as they were."""
    change = given.on_own_grid(after.with_data(after.data - before.data))
    return given.like(given.stored.data.reshape(change.shape).astype(np.float32) + change)


def _sequences(scans: Mapping[str, AnyImage], settings: Settings, quality: Quality) -> dict[str, AnyImage]:
    """The structural scans of the protocol, with the anchor first."""
    wanted = [name for name in ANCHOR_ORDER if name in (settings.preprocess.sequences or SEQUENCES)]
    if scans.keys() - KINDS.keys() or not scans.keys() & set(wanted):
        raise InputError(
            f"The scans' keys are {', '.join(scans) or 'none'}. They must be among {', '.join(KINDS)}, "
            f"with at least one of {', '.join(wanted)}."
        )
    quality.doubts += [f"no {name} was given" for name in SEQUENCES if name in wanted and name not in scans]
    return {name: scans[name] for name in wanted if name in scans}


def _source(image: AnyImage, name: str, quality: Quality) -> Source:
    return Source(name, lambda: Given.of(image, name, quality).image(quality))


def _prepare(scans: Mapping[str, AnyImage], settings: Settings, quality: Quality) -> tuple[Given, Prepared]:
    """The first scan as it was given, and all of them prepared."""
    (name, first), *others = scans.items()
    anchor = Given.of(first, name, quality)
    sources = {name: Source(anchor.scan.name, partial(anchor.image, quality))}
    sources |= {other: _source(image, other, quality) for other, image in others}
    return anchor, prepare(sources, settings.preprocess, choose_engines(settings), quality)
