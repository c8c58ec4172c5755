"""From a dynamic susceptibility contrast series to blood volume, peak height and signal recovery."""

from dataclasses import dataclass

import numpy as np

from radiogenomics.core.errors import InputError

LEAST_FRAMES = 10
LEAST_DROP = 0.02  # of the brain's mean signal; a full dose gives ten times as much
RECOVERY_S = 60
PERFUSION_MAPS = ("rCBV", "PH", "PSR")


@dataclass(frozen=True)
class Bolus:
    """The frames before, during and after the bolus's passage."""

    baseline: slice
    passage: slice
    recovery: slice
    drop: float  # share of the baseline signal lost at the trough


def find_bolus(curve: np.ndarray, frame_s: float | None) -> Bolus:
    """Read the three phases off the brain's mean signal. Without a frame time, recovery runs to the end."""
    if len(curve) < LEAST_FRAMES:
        raise InputError(f"it has {len(curve)} frames, too few to show a bolus")
    # The median of three ignores a single spoiled frame.
    steady = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(curve, 1, "reflect"), 3), axis=1)
    trough = int(steady.argmin())
    level = np.median(steady[: max(trough, 1)])
    depth = level - steady[trough]
    noise = np.median(np.abs(np.diff(curve, 2))) / (0.6745 * 6**0.5)
    plateau = np.median(steady[(trough + 3 * len(curve)) // 4 :])
    if min(depth, 4 * (steady[trough:].max() - steady[trough])) <= max(LEAST_DROP * level, 6 * noise):
        raise InputError("it shows no bolus: the brain's signal does not drop from a baseline and recover")

    # The last frame at the baseline is left to the passage, since arteries fill before the brain as a whole.
    arrival = int(np.flatnonzero(steady[:trough] >= level - 0.02 * depth)[-1])
    # The first frames are brighter until the magnetisation has settled.
    start = int(np.argmax(curve <= level * 1.005 + 3 * noise))
    if arrival - start < 2:
        raise InputError("its bolus arrives before there are two frames of baseline")
    end = trough + int(np.argmax(steady[trough:] >= plateau - 0.02 * (plateau - steady[trough]))) + 1
    if len(curve) - end < 2:
        raise InputError("it ends before the bolus has passed")
    last = len(curve) if frame_s is None else min(len(curve), end + max(round(RECOVERY_S / frame_s), 2))
    return Bolus(slice(start, arrival), slice(arrival, end), slice(end, last), float(depth / level))


def perfusion_maps(signals: np.ndarray, bolus: Bolus, intact: np.ndarray) -> dict[str, np.ndarray]:
    """Of signals of shape (voxels, frames): PH, PSR as a fraction, and the leakage-corrected area.

    `intact` picks the voxels whose blood-brain barrier holds. Echo time and frame time scale every voxel's
    area alike, so they cancel in `relative_volume`.
    """
    baseline = signals[:, bolus.baseline].mean(axis=1, dtype=float)
    baseline[baseline <= 0] = np.nan
    trough = signals[:, bolus.passage].min(axis=1)
    height = baseline - trough
    regained = signals[:, bolus.recovery].mean(axis=1, dtype=float) - trough
    # In a large vessel the signal can vanish, which would make the area infinite.
    relaxation = -np.log(np.maximum(signals[:, bolus.passage.start :] / baseline[:, None], 0.01))
    area = corrected_area(relaxation, np.nanmean(relaxation[intact], axis=0), bolus)
    return {"area": area, "PH": height, "PSR": regained / np.where(height > 0, height, np.nan)}


def corrected_area(curves: np.ndarray, reference: np.ndarray, bolus: Bolus) -> np.ndarray:
    """The area under each curve of -ln(S / S0), from the bolus's arrival, less what leaked contrast adds.

    The model is that of Boxerman, Schmainda and Weisskoff (AJNR 2006; 27:859), with K2 of either sign:
    curve = K1 * reference - K2 * integral of reference. They fit it frame by frame, which takes a late or
    wide bolus for a leak. Here it is solved on two sums, of the bolus and of the tail, which ignore shape.
    """
    passage, frames = bolus.passage.stop - bolus.passage.start, len(reference)
    # Slow tissue clears later than the brain as a whole, so the area spans twice the passage if it can.
    cleared = min(2 * passage, (passage + frames) // 2)
    # The model lets no contrast flow back, which holds less the longer the tail is.
    window, tail = slice(cleared), slice(cleared, 2 * cleared)
    leak = np.cumsum(reference) - reference / 2
    model = [[reference[part].sum(), -leak[part].sum()] for part in (window, tail)]
    area = curves[:, window].sum(axis=1)
    _, k2 = np.linalg.solve(model, [area, curves[:, tail].sum(axis=1)])
    return area + k2 * leak[window].sum()


def relative_volume(area: np.ndarray, white_matter: np.ndarray) -> np.ndarray:
    """rCBV: the area over its median in normal white matter."""
    normal = area[white_matter & np.isfinite(area)]
    if not normal.size or (level := np.median(normal)) <= 0:
        raise InputError("it shows no bolus in normal white matter")
    return area / level
