"""Training patches for the brain network: real brains with tumours, in generated heads.

BraTS scans come stripped, so each is given a skull, scalp, face and neck of random shape and contrast.
Having seen heads far more varied than real ones, the network learns the brain, as in SynthStrip
(Hoopes et al., NeuroImage 2022).
"""

from pathlib import Path

import numpy as np
from scipy import ndimage

from atlases.sources import ICBM, read_wheel_image
from pipelines.segmentation.effects import grid_around, random_field, random_turn, thick_slices
from pipelines.segmentation.fitting import Example, as_batch
from pipelines.segmentation.patients import Patient
from radiogenomics.core.image import Image
from radiogenomics.io.atlases.packaged import load_atlas
from radiogenomics.preprocess.atlas_warp import atlas_problem, register_to_atlas
from radiogenomics.preprocess.resample import resample, sample
from radiogenomics.preprocess.separable import smooth
from radiogenomics.segment.network import HEAD_SPACING_MM, TRAINING_OUTLINE, head_input

FIELD_OF_VIEW = (112, 128, 112)
# Outwards from the brain: thickness in mm, and brightness against the brain's median.
LAYERS = {
    "fluid or dura": ((0, 2.2), (0.1, 1.5)),
    "inner table": ((1.2, 3.5), (0.02, 0.3)),
    "marrow": ((0, 6), (0.05, 1.7)),
    "outer table": ((1, 3), (0.02, 0.3)),
    "muscle": ((0, 7), (0.25, 1.1)),
    "fat": ((2, 8), (0.3, 3.2)),
    "skin": ((0.5, 3), (0.4, 1.4)),
}
DEPTHS_MM = np.arange(0, 80, 0.25)
EYE_MM = np.array([34, 60, -37])


def template_heads(wheels: Path) -> list[Image]:
    """The ICBM template's T1 and T2, with their skulls."""
    heads = []
    for contrast in ("t1", "t2"):
        head = read_wheel_image(
            wheels, "raidionicsrads", f"{ICBM}/mni_icbm152_{contrast}_tal_nlin_sym_09a.nii"
        )
        air, tissue = np.percentile(head.data, [20, 90])
        heads.append(head.with_data(np.maximum(head.data - air, 0) / tissue))
    return heads


class Source:
    """A patient's brain in a head-sized grid, with what is needed to grow a head around it."""

    def __init__(self, patient: Patient, template_heads: list[Image]) -> None:
        fine = patient.labels.grid
        grid = grid_around(fine.corners.mean(axis=0) - [0, 0, 15], np.eye(3) * HEAD_SPACING_MM, FIELD_OF_VIEW)

        def coarse(data: np.ndarray) -> np.ndarray:
            return resample(Image(smooth(data.astype(np.float32), 0.7), fine.affine), grid).data

        # The challenge's masks are ragged, and often keep a rind of dura.
        brain = smooth(patient.brain.astype(np.float32), 2.0) > TRAINING_OUTLINE
        self.brain = coarse(brain)
        self.scans = [
            coarse(scan.data * brain / np.median(scan.data[brain])) for scan in patient.images.values()
        ]
        outside = ndimage.distance_transform_edt(self.brain < 0.5, HEAD_SPACING_MM)
        self.depth = np.maximum(smooth(outside.astype(np.float32), 0.6) - 1, 0)

        stripped = patient.labels.with_data(patient.brain)
        warp = register_to_atlas(
            atlas_problem(patient.images, stripped, patient.labels.mask(), load_atlas().template)
        )
        places = warp.to_atlas(grid.to_world(np.indices(grid.shape).reshape(3, -1).T))
        self.templates = [
            sample(head.data, head.grid.to_indices(places).T).reshape(grid.shape) for head in template_heads
        ]
        x, y, z = places.T.reshape(3, *grid.shape).astype(np.float32)
        # Positive within the face and neck, in about millimetres.
        self.face = np.minimum(-28 + 0.22 * y - z, 70 * (1 - np.hypot(x / 78, (y + 10) / 98)))
        self.eye = np.sqrt((np.abs(x) - EYE_MM[0]) ** 2 + (y - EYE_MM[1]) ** 2 + (z - EYE_MM[2]) ** 2).astype(
            np.float32
        )


def draw_batch(sources: list[Source], rng: np.random.Generator, large: bool) -> tuple[np.ndarray, ...]:
    shape = (96, 112, 96) if large else tuple(rng.permutation([80, 64, 64]).tolist())
    return as_batch(
        [_draw(sources[rng.integers(len(sources))], rng, shape) for _ in range(1 if large else 3)]
    )


def _draw(source: Source, rng: np.random.Generator, shape: tuple[int, ...]) -> Example:
    head, brain, _ = draw_head(source, rng, shape)
    if rng.random() < 0.6:
        head = thick_slices(head, rng.choice(3, p=[0.15, 0.2, 0.65]), rng.uniform(1.2, 3.7), rng.random())
    if rng.random() < 0.4:
        axis = rng.choice(3, p=[0.1, 0.1, 0.8])
        unseen = (
            slice(rng.integers(shape[axis] // 3))
            if rng.random() < 0.7
            else slice(-rng.integers(1, shape[axis] // 4), None)
        )
        for volume in (head, brain):
            np.moveaxis(volume, axis, 0)[unseen] = 0
    return head_input(head) * np.float32(np.exp(rng.normal(-0.03, 0.16))), brain[None], np.array([True])


def draw_head(source: Source, rng: np.random.Generator, shape: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    """A head, its brain's share of each voxel, and each voxel's distance from that brain in mm."""
    slack = np.maximum(np.array(FIELD_OF_VIEW) - shape, 24) * 0.4
    axes = (
        random_turn(rng, rng.choice([12, 35]), 0.08)
        * np.exp(rng.uniform(-0.12, 0.12))
        * [rng.choice([-1, 1]), 1, 1]
    )
    grid = grid_around(np.array(FIELD_OF_VIEW) / 2 + rng.uniform(-slack, slack), axes, shape)

    def cut(data: np.ndarray, fill: float = 0) -> np.ndarray:
        return resample(Image(data, np.eye(4)), grid, fill=fill).data

    brain, depth = cut(source.brain), cut(source.depth, fill=70)
    if rng.random() < 0.25:
        surroundings = cut(source.templates[rng.integers(len(source.templates))]) ** rng.uniform(0.7, 1.6)
        surroundings *= rng.uniform(0.8, 2.2) * np.exp(0.2 * random_field(rng, shape, 2))
    else:
        surroundings = _vault(rng, depth)
        below = np.clip(cut(source.face, fill=-20) / 4 + random_field(rng, shape, 12), 0, 1)
        eye = cut(source.eye, fill=99)
        face = np.where(
            eye < 12, rng.uniform(0.1, 2.5), np.where(eye < 19, rng.uniform(0.4, 3), _face(rng, shape))
        )
        below = np.maximum(below, eye < 19) * np.clip(
            depth - rng.uniform(1, 3.5) + random_field(rng, shape, 5), 0, 1
        )
        surroundings += below * (face - surroundings)
    scan = cut(source.scans[rng.integers(len(source.scans))])
    if rng.random() < 0.5:
        _add_surface_tumour(rng, scan, brain)
    head = (scan + (1 - brain) * surroundings).astype(np.float32) ** np.float32(np.exp(rng.normal(0, 0.2)))
    head *= np.exp(rng.uniform(0, 0.2) * random_field(rng, shape, 40))
    head = np.abs(head + rng.uniform(0, 0.06) * (1 + rng.standard_normal(shape, np.float32)))
    return head, brain, depth


def _add_surface_tumour(rng: np.random.Generator, scan: np.ndarray, brain: np.ndarray) -> None:
    """A large mass against the skull. Its rim and centre may be as bright as fat or as dark as bone."""
    surface = np.argwhere(np.abs(brain[::2, ::2, ::2] - 0.5) < 0.3) * 2
    if not len(surface):
        return
    centre, radius = surface[rng.integers(len(surface))] + rng.normal(0, 4, 3), rng.uniform(7, 21)
    box = tuple(
        slice(max(int(middle - 1.5 * radius), 0), max(int(middle + 1.5 * radius), 1)) for middle in centre
    )
    squares = [
        (np.arange(size)[side] - middle) ** 2
        for size, side, middle in zip(brain.shape, box, centre, strict=True)
    ]
    if not all(map(len, squares)):
        return
    shape = brain[box].shape
    depth = radius - np.sqrt(sum(np.ix_(*squares))) + rng.uniform(0, 2.5) * random_field(rng, shape, 6)
    rim, inside = np.exp(rng.uniform(np.log([0.5, 0.3]), np.log([2.8, 2.5])))
    mass = rim + np.clip(depth - rng.uniform(1, 6), 0, 1) * (inside - rim)
    mass *= np.exp(rng.uniform(0, 0.2) * random_field(rng, shape, 3))
    scan[box] += np.clip(depth, 0, 1) * (mass * brain[box] - scan[box])


def _vault(rng: np.random.Generator, depth: np.ndarray) -> np.ndarray:
    """Layers of skull and scalp, whose thickness and brightness change from place to place."""
    steps = (depth * np.exp(0.22 * random_field(rng, depth.shape, 14)) * 4).astype(np.int32)
    first, second = (_profile(rng).take(steps, mode="clip") for _ in range(2))
    vault = first + np.clip(random_field(rng, depth.shape, 16) - 0.2, 0, 1) * (second - first)
    return vault * np.exp(rng.uniform(0.03, 0.25) * random_field(rng, depth.shape, 2))


def _profile(rng: np.random.Generator) -> np.ndarray:
    thickness, brightness = np.array(
        [[rng.uniform(*limits) for limits in layer] for layer in LAYERS.values()]
    ).T
    layers = np.append(brightness, 0)[np.searchsorted(np.cumsum(thickness), DEPTHS_MM)]
    return ndimage.gaussian_filter1d(layers, 3).astype(np.float32)


def _face(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Interlocking patches of air, bone, muscle, gland and fat."""
    pattern = random_field(rng, shape, rng.uniform(5, 12)) + 0.45 * random_field(
        rng, shape, rng.uniform(2, 4)
    )
    tissues = rng.permutation(
        [0.05, *rng.uniform(0.25, 1.2, 4), *rng.uniform(0.3, 3, 2), rng.uniform(0, 0.5)]
    )
    return smooth(tissues.astype(np.float32).take((pattern * 1.5 + 4).astype(np.int32), mode="clip"), 0.5)
