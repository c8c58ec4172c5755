"""Training examples for the scalp network: heads and brains, as scripts and scanners leave them."""

import numpy as np
from scipy import ndimage

from pipelines.segmentation import head_examples
from pipelines.segmentation.effects import grid_around, random_field, random_turn, thick_slices
from pipelines.segmentation.fitting import Example, as_batch
from pipelines.segmentation.patients import Patient
from radiogenomics.core.image import Image, bounding_box
from radiogenomics.preprocess.resample import resample
from radiogenomics.preprocess.separable import coarsen, regrid, smooth
from radiogenomics.segment.scalp import SHORTEST_SIDE, scalp_input

BEYOND_MM = 7
SHAPE = (96, 112, 96)


class Source:
    """A patient's brain as its publishers stripped it, and what is needed to grow a head around it."""

    def __init__(self, patient: Patient, template_heads: list[Image]) -> None:
        self.head = head_examples.Source(patient, template_heads)
        self.stripped = [coarsen(scan, 2) for scan in patient.images.values()]
        self.outline = coarsen(patient.labels.with_data(patient.brain), 2)


def draw_batch(sources: list[Source], rng: np.random.Generator, large: bool) -> tuple[np.ndarray, ...]:
    """One head in four states, since it is slow to grow, and three brains."""
    head, _, depth = head_examples.draw_head(sources[rng.integers(len(sources))].head, rng, SHAPE)
    scans = [(_blanked(head, depth, rng), depth > BEYOND_MM) for _ in range(2)]
    scans += [(_stripped(head, depth, rng, badly), depth > BEYOND_MM) for badly in (True, False)]
    scans += [(_brain(sources[rng.integers(len(sources))], rng), np.zeros(SHAPE, bool)) for _ in range(3)]
    return as_batch([_example(scan, beyond, rng) for scan, beyond in scans])


def _blanked(head: np.ndarray, depth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The head with its air set to zero, by a threshold or by its outline."""
    tissue = (head > rng.uniform(0.15, 0.6)) & ((depth < 35) | (smooth(head, 1.0) > 0.2))
    if rng.random() < 0.4:
        return head * tissue
    outline = ndimage.binary_fill_holes(smooth((tissue | (depth < 9)).astype(np.float32), 2.0) > 0.35)
    if rng.random() < 0.15:  # nothing but its shape tells
        head = 1 + 0.1 * random_field(rng, SHAPE, rng.uniform(1, 2))
    return head * outline


def _stripped(head: np.ndarray, depth: np.ndarray, rng: np.random.Generator, badly: bool) -> np.ndarray:
    kept = depth < np.clip(rng.uniform(0.3, 4.5) + rng.uniform(0, 2) * random_field(rng, SHAPE, 12), 0.3, 6.5)
    if badly:
        reach = random_field(rng, SHAPE, rng.uniform(15, 50)) + np.linspace(1, -1, SHAPE[2]) * rng.uniform(
            0, 3
        )
        left_on = reach > np.percentile(reach[::4, ::4, ::4], rng.uniform(45, 90))
        kept |= left_on & (depth < rng.uniform(12, 60)) & (smooth(head, 1.0) > rng.uniform(0.1, 0.3))
    return head * kept


def _brain(source: Source, rng: np.random.Generator) -> np.ndarray:
    """A real stripped scan or, now and then, a plain egg: the phantom that people try a program on."""
    grid = grid_around(source.outline.grid.corners.mean(axis=0), 2 * random_turn(rng, 20, 0.1), SHAPE)
    if rng.random() < 0.12:
        axes = [(np.arange(size) - size / 2) / (size * rng.uniform(0.28, 0.42)) for size in SHAPE]
        radius = np.sqrt(sum(axis**2 for axis in np.ix_(*axes)))
        lumps = rng.uniform(-0.7, 1.5) * (random_field(rng, SHAPE, 15) > rng.uniform(1, 3))
        return (1 + lumps + rng.uniform(0, 0.2) * random_field(rng, SHAPE, rng.uniform(1, 8))) * (radius < 1)
    outline = resample(source.outline, grid).data
    scan = resample(source.stripped[rng.integers(len(source.stripped))], grid).data / np.maximum(outline, 0.1)
    if rng.random() < 0.4:
        outline = smooth(outline, 1.5) - rng.uniform(0, 0.3)
    scan *= (outline > 0.5) * np.exp(rng.uniform(0, 0.15) * random_field(rng, SHAPE, 40))
    median = np.median(scan[scan > 0])
    return (scan / median) ** np.exp(rng.normal(0, 0.25)) * (scan > median * rng.choice([0, 0, 0, 0.35]))


def _example(scan: np.ndarray, beyond: np.ndarray, rng: np.random.Generator) -> Example:
    box = list(bounding_box(scan > 0, 3))
    if rng.random() < 0.6:  # a slab
        axis = rng.choice(3, p=[0.15, 0.15, 0.7])
        start, stop = box[axis].start, box[axis].stop
        thickness = max(int((stop - start) * rng.uniform(0.2, 0.85)), 1)
        start = int(np.clip(rng.integers(start - 10, stop - thickness + 10), start, stop - thickness))
        box[axis] = slice(start, start + thickness)
    if np.count_nonzero(scan[tuple(box)]) > 3000:
        scan, beyond = scan[tuple(box)], beyond[tuple(box)]
    content = scan > 0
    if rng.random() < 0.5:
        axis, slicing = rng.choice(3, p=[0.15, 0.2, 0.65]), (rng.uniform(1.2, 3.7), rng.random())
        share = thick_slices(content.astype(np.float32), axis, *slicing)
        content = share > rng.uniform(0.2, 0.6) * share.max()
        scan = thick_slices(scan, axis, *slicing) / np.maximum(share, 0.1)
    scan = np.abs(scan + rng.uniform(0, 0.12) * rng.standard_normal(scan.shape, np.float32)) * content
    image = Image(scan.astype(np.float32), np.diag([2.0, 2, 2, 1]))
    channels, grid = scalp_input(image)
    target = regrid((beyond & content).astype(np.float32), image.grid, grid)
    stack = np.concatenate([channels, [(target > channels[0] / 2) & (channels[0] > 0)]], dtype=np.float32)
    starts = [rng.integers(size - SHORTEST_SIDE + 1) for size in grid.shape]
    stack = stack[(slice(None), *(slice(start, start + SHORTEST_SIDE) for start in starts))]
    return stack[:2], stack[2:], np.array([True])
