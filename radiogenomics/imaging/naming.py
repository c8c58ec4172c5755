"""Naming scans from their voxels, where names leave a choice or say nothing."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import permutations

import numpy as np
from scipy.optimize import linear_sum_assignment

from radiogenomics.core.errors import InputError
from radiogenomics.imaging.engines import Engines, Source
from radiogenomics.imaging.prepare import is_stripped
from radiogenomics.preprocess.foreground import clean
from radiogenomics.preprocess.resample import resample
from radiogenomics.preprocess.separable import coarsen
from radiogenomics.segment.network import HEAD_SPACING_MM
from radiogenomics.segment.sequences import PIXEL_MM, enhances_more

LEAST_PROBABILITY = 0.5
RANK_WEIGHT = 0.05
LEAST_BRAIN_ML = 500


def recognise(source: Source, engines: Engines) -> dict[str, float]:
    """Each sequence's probability, for a scan as given. Empty if it is unreadable or shows no brain."""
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
    names: Sequence[str], wanted: Sequence[str], look: Callable[[int], dict[str, float]]
) -> dict[str, int]:
    """Which scan to take for each wanted sequence. Only the scans that bear on it are looked at.

    `names` has the sequence that each scan's name proposes, if any; the best scan of a name comes first.
    """
    look = cache(look)
    proposed = {role: [n for n, name in enumerate(names) if name == role] for role in wanted}
    chosen: dict[str, int] = {}
    for role, scans in proposed.items():
        # The one scan of a name keeps it. If that is wrong, its case will await review.
        confirmed = (n for n in scans if len(scans) == 1 or look(n).get(role, 0) >= LEAST_PROBABILITY)
        if (first := next(confirmed, None)) is not None:
            chosen[role] = first
    open_roles = [role for role in wanted if role not in chosen]
    free = [n for n in range(len(names)) if n not in chosen.values()]
    if open_roles and free:
        table = np.array([[look(n).get(role, 0) for role in open_roles] for n in free])
        # Of two scans that are about as likely, the one that ranks first.
        gains = (table - RANK_WEIGHT * np.linspace(0, 1, len(free))[:, None]) * (table >= LEAST_PROBABILITY)
        cells = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
        chosen |= {open_roles[column]: free[row] for row, column in cells if gains[row, column] > 0}
    if "T1Gd" in wanted and "T1Gd" not in chosen:
        plain = [n for n in range(len(names)) if n == chosen.get("T1") or n not in chosen.values()]
        if pairs := [(a, b) for a, b in permutations(plain, 2) if enhances_more(look(a), look(b))]:
            enhanced, other = max(pairs, key=lambda pair: look(pair[0])["T1Gd"])
            chosen |= {"T1Gd": enhanced} | ({"T1": other} if chosen.get("T1") == enhanced else {})
    for role, scans in proposed.items():
        if role not in chosen and (left := [n for n in scans if n not in chosen.values()]):
            chosen[role] = left[0]
    return {role: chosen[role] for role in wanted if role in chosen}
