"""The midline as the tumour has bent it, and as it should be."""

from dataclasses import dataclass

import numpy as np

from radiogenomics.preprocess.atlas_warp import AtlasWarp

# Places on the atlas's midplane, as (y, z) in mm. The arc runs under the falx's attachment to the skull.
_ARC = np.radians(np.arange(0, 181, 6))
FALX_RIM = np.column_stack([-18 + 78 * np.cos(_ARC), 12 + 60 * np.sin(_ARC)])
# The septum pellucidum and the top of the third ventricle.
SEPTUM = np.mgrid[-20:17:2, 4:21:2].reshape(2, -1).T
FRONT_TO_BACK = np.arange(-96, 65, 4)

CROSSING_MM, CROSSING_ML = 3, 0.1
ONE_SIDED = 2 / 3


@dataclass(frozen=True)
class Midline:
    """In the patient's world."""

    shift_mm: float  # positive towards the patient's right
    septum: np.ndarray  # the points among which it was sought
    shift_line: np.ndarray  # from the ideal plane to the most displaced point
    course: np.ndarray  # points from back to front, at that point's height
    ideal: np.ndarray  # the same points on the ideal plane


def find_midline(warp: AtlasWarp) -> Midline:
    """The shift is the septum's largest distance from the plane that best fits the falx's rim."""

    def in_patient(places: np.ndarray) -> np.ndarray:
        return warp.to_patient(np.pad(places.astype(float), ((0, 0), (1, 0))))

    rim = in_patient(FALX_RIM)
    centre = rim.mean(axis=0)
    normal = np.linalg.svd(rim - centre)[2][2]
    normal *= np.sign(normal @ warp.matrix[0, :3])

    def on_plane(points: np.ndarray) -> np.ndarray:
        return points - np.outer((points - centre) @ normal, normal)

    septum = in_patient(SEPTUM)
    shifts = (septum - centre) @ normal
    worst = int(np.abs(shifts).argmax())
    course = in_patient(np.column_stack([FRONT_TO_BACK, np.full(len(FRONT_TO_BACK), SEPTUM[worst, 1])]))
    shift_line = np.array([on_plane(septum)[worst], septum[worst]])
    return Midline(float(shifts[worst]), septum, shift_line, course, on_plane(course))


def sidedness(x: np.ndarray, voxel_ml: float) -> dict[str, float]:
    """From each voxel's x in the atlas. A midline that is pushed aside is therefore not crossed."""
    left = float(1 - np.sign(x).mean()) / 2
    beyond = min(np.count_nonzero(x < -CROSSING_MM), np.count_nonzero(x > CROSSING_MM))
    return {
        "side": -1 if left >= ONE_SIDED else 1 if 1 - left >= ONE_SIDED else 0,
        "left_pct": 100 * left,
        "contralateral_ml": min(left, 1 - left) * len(x) * voxel_ml,
        "crosses_midline": int(beyond * voxel_ml >= CROSSING_ML),
    }
