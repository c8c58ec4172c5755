"""Training patches for the tumour network. With so few patients, their variety has to be made."""

from dataclasses import dataclass

import numpy as np

from pipelines.segmentation.effects import grid_around, random_field, random_turn, thick_slices
from pipelines.segmentation.fitting import Example, as_batch
from pipelines.segmentation.patients import Patient
from radiogenomics.core.image import Grid, Image, LabelMap
from radiogenomics.core.regions import ED, ET, NET, REGIONS
from radiogenomics.preprocess.resample import resample, resample_labels
from radiogenomics.preprocess.separable import smooth
from radiogenomics.segment.network import tumour_input

T1, T1GD = 0, 1
HEALTHY = 8
OUTPUTS = ("WT", "TC", "ET")


@dataclass
class Patch:
    channels: np.ndarray
    labels: np.ndarray  # the tumour's labels, HEALTHY for other brain, zero outside

    def region(self, name: str) -> np.ndarray:
        return LabelMap(self.labels, np.eye(4)).mask(REGIONS[name])


class Source:
    """A patient's network input, and places to centre a patch on."""

    def __init__(self, patient: Patient) -> None:
        self.channels = tumour_input(patient.images, patient.brain)
        self.labels = np.where(patient.labels.data > 0, patient.labels.data, HEALTHY * patient.brain).astype(
            np.uint8
        )
        places = {label: np.argwhere(self.labels == label)[::17] for label in (NET, ED, ET, HEALTHY)}
        self.healthy = places.pop(HEALTHY)
        self.tumour = [points for points in places.values() if len(points) > 3]
        normal = self.channels[:, self.labels == HEALTHY][:, ::50]
        self.t1gd_per_t1 = np.float32(
            np.subtract(*np.percentile(normal[T1GD], [75, 25]))
            / np.subtract(*np.percentile(normal[T1], [75, 25]))
        )

    def cut(self, grid: Grid, misalignment: np.ndarray) -> Patch:
        channels = []
        for channel, shift in zip(self.channels, misalignment, strict=True):
            placement = np.eye(4)
            placement[:3, 3] = shift
            channels.append(resample(Image(channel, placement), grid).data)
        return Patch(np.stack(channels), resample_labels(LabelMap(self.labels, np.eye(4)), grid).data)


def draw_batch(sources: list[Source], rng: np.random.Generator, large: bool) -> tuple[np.ndarray, ...]:
    shape = tuple(rng.permutation([96, 80, 80] if large else [80, 64, 48]).tolist())
    return as_batch(
        [
            _draw(sources, rng, shape, on_tumour=n == 0 or rng.random() < 0.62)
            for n in range(2 if large else 3)
        ]
    )


def _draw(
    sources: list[Source], rng: np.random.Generator, shape: tuple[int, ...], on_tumour: bool
) -> Example:
    source, host = (sources[n] for n in rng.integers(len(sources), size=2))
    # The same weights first look at the whole brain at half the resolution.
    voxel_mm = 2 if rng.random() < 0.12 else 1
    moved = on_tumour and rng.random() < 0.3
    axes = _random_axes(rng) * voxel_mm
    if rng.random() < (0.8 if moved else 0.45):
        axes = random_turn(rng, 30, 0.15) @ axes * np.exp(rng.uniform(-0.25, 0.55 if moved else 0.25))
    places = source.tumour[rng.integers(len(source.tumour))] if on_tumour else source.healthy
    centre = places[rng.integers(len(places))] + rng.integers(-12, 13, 3)
    misalignment = rng.normal(0, 0.7, (4, 3)) * (rng.random((4, 1)) < 0.1)
    misalignment[T1GD] = 0
    patch = source.cut(grid_around(centre, axes, shape), misalignment)
    if on_tumour:
        _vary_tumour(patch, source, rng)
    if moved:
        centre = (
            0.7 * host.healthy[rng.integers(len(host.healthy))] + 0.15 * np.array(host.labels.shape)
        ).round()
        patch = _transplant(
            patch, host.cut(grid_around(centre, _random_axes(rng) * voxel_mm, shape), np.zeros((4, 3)))
        )
    _vary_scanner(patch, rng, voxel_mm)
    kept = np.ones(4, bool)
    kept[rng.permutation(4)[: rng.choice(4, p=[0.83, 0.13, 0.03, 0.01])]] = False
    patch.channels[~kept] = 0
    return (
        patch.channels,
        np.stack([patch.region(name) for name in OUTPUTS]),
        np.array([True, True, kept[T1GD]]),
    )


def _random_axes(rng: np.random.Generator) -> np.ndarray:
    order = rng.permutation(3) if rng.random() < 0.3 else np.arange(3)
    return np.eye(3)[order] * rng.choice([-1, 1], 3)


def _soft(mask: np.ndarray, sigma: float, gain: float) -> np.ndarray:
    return np.minimum(smooth(mask.astype(np.float32), sigma) * gain, 1)


def _vary_tumour(patch: Patch, source: Source, rng: np.random.Generator) -> None:
    """Weaken or remove enhancement, and change how far the tumour stands out on each sequence."""
    choice = rng.random()
    if choice < 0.3:
        removed = 1.0 if choice < 0.1 else rng.uniform(-0.3, 0.5)
        plain = np.minimum(patch.channels[T1], 0.1) * source.t1gd_per_t1
        patch.channels[T1GD] += removed * _soft(patch.region("TC"), 1.5, 4) * (plain - patch.channels[T1GD])
        if removed == 1:
            patch.labels[patch.labels == ET] = NET
    if rng.random() < 0.3:
        gains = rng.uniform(-0.35, 0.3, (4, 1, 1, 1)).astype(np.float32)
        patch.channels *= 1 + gains * _soft(patch.region("WT"), 2, 1.5)


def _transplant(donor: Patch, host: Patch) -> Patch:
    """Blend a tumour into another place of another brain."""
    share = _soft(donor.region("WT"), 2.5, 3.5) * ((host.labels > 0) & (donor.labels > 0))
    host.channels += share * (donor.channels - host.channels)
    return Patch(host.channels, np.where(share > 0.5, donor.labels, host.labels))


def _vary_scanner(patch: Patch, rng: np.random.Generator, voxel_mm: int) -> None:
    shape = patch.labels.shape
    brain = patch.labels > 0
    if rng.random() < 0.2:
        # Imperfect stripping leaves patches of dura, marrow and fat, or shaves the cortex.
        kept = smooth(brain.astype(np.float32), 3 / voxel_mm) > np.clip(
            0.35 + 0.25 * random_field(rng, shape, 25), 0.03, 0.8
        )
        rim, texture = kept & ~brain, random_field(rng, shape, 4)
        for channel in patch.channels:
            channel[rim] = rng.uniform(-2, 2) + rng.uniform(-1.2, 1.2) * texture[rim]
        brain = kept
        patch.labels *= brain
    thick_share = rng.choice([0, 0.5, 1], p=[0.65, 0.2, 0.15])
    slicing = None
    for channel in patch.channels:
        if rng.random() < 0.4:
            bend, steepness, knee = rng.uniform([-0.45, 0.5, -1], [0.5, 1.5, 1.5]).astype(np.float32)
            channel += bend * (np.tanh(channel * steepness - knee) + np.tanh(knee))
        if rng.random() < 0.3:
            channel += rng.uniform(0.02, 0.08) * random_field(rng, shape, 70 / voxel_mm) * (channel + 2.5)
        if rng.random() < 0.2:
            channel += rng.uniform(0.03, 0.25) * random_field(rng, shape, rng.uniform(1, 2))
        if rng.random() < thick_share:
            if slicing is None or rng.random() < 0.4:
                slicing = rng.integers(3), rng.uniform(2.2, 6.5) / voxel_mm, rng.random()
            channel[:] = thick_slices(channel, *slicing)
        channel *= np.exp(rng.normal(0, 0.17))
        channel += rng.normal(0, 0.08)
        channel *= brain
