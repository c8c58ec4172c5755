"""Naming scans from their voxels, where names leave a choice or say nothing."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy.optimize import linear_sum_assignment

from radiogenomics.core.errors import InputError
from radiogenomics.imaging.engines import Engines, Source
from radiogenomics.imaging.prepare import is_stripped
from radiogenomics.preprocess.foreground import clean
from radiogenomics.preprocess.resample import resample
from radiogenomics.preprocess.separable import coarsen
from radiogenomics.segment.network import HEAD_SPACING_MM
from radiogenomics.segment.sequences import PIXEL_MM

# A name stands from this probability; a scan is given another, or its first, from the second.
CONFIRMING, NAMING = 0.3, 0.5
LEAST_BRAIN_ML = 500


def recognise(source: Source, engines: Engines) -> dict[str, float]:
    """Each sequence's probability, for a scan as it was given. Empty if it is unreadable or shows no brain."""
    try:
        scan = clean(source.read(), source.name)
        brain = scan.with_data((scan.data > 0).astype(np.float32))
        if not is_stripped(scan, engines):
            head = resample(coarsen(scan, HEAD_SPACING_MM), scan.grid.with_spacing(HEAD_SPACING_MM))
            brain = engines.find_brain(scan, [head]).probability
    except InputError:
        return {}
    if np.count_nonzero(brain.data > 0.5) * brain.grid.voxel_ml < LEAST_BRAIN_ML:
        return {}
    return engines.sequence_probabilities(coarsen(scan, 0.7 * PIXEL_MM), brain)


def choose_scans(
    names: Sequence[str | None], wanted: Sequence[str], look: Callable[[int], dict[str, float]]
) -> dict[str, int]:
    """Which scan to take for each wanted sequence. Only the scans that bear on it are looked at.

    `names` has the sequence that each scan's name proposes, the best scan of a name first.
    """
    look = cache(look)
    proposed = {role: [n for n, name in enumerate(names) if name == role] for role in wanted}
    may_change = None in names or not all(proposed.values())
    chosen = {}
    for role, scans in proposed.items():
        unopposed = len(scans) == 1 and not may_change
        if confirmed := next(([n] for n in scans if unopposed or look(n).get(role, 0) >= CONFIRMING), None):
            chosen[role] = confirmed[0]
    open_roles = [role for role in wanted if role not in chosen]
    # The one scan of a name keeps it, and awaits review.
    kept = {*chosen.values(), *(scans[0] for scans in proposed.values() if len(scans) == 1)}
    free = [n for n in range(len(names)) if n not in kept]
    if open_roles and free:
        table = np.array([[look(n).get(role, 0) for role in open_roles] for n in free])
        # Of two scans that are about as likely, the one that ranks first.
        gains = np.where(table >= NAMING, table - 1e-3 * np.arange(len(free))[:, None] / len(free), 0)
        pairs = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
        chosen |= {open_roles[column]: free[row] for row, column in pairs if gains[row, column] > 0}
    for role, scans in proposed.items():
        if role not in chosen and (left := [n for n in scans if n not in chosen.values()]):
            chosen[role] = left[0]
    return {role: chosen[role] for role in wanted if role in chosen}
