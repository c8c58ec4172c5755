"""Brain extraction."""

from dataclasses import dataclass

import numpy as np

from radiogenomics.core.errors import InputError, import_extra
from radiogenomics.core.image import Image, dice
from radiogenomics.preprocess.separable import smooth
from radiogenomics.segment.inputs import TRAINING_OUTLINE, head_input
from radiogenomics.segment.network import Network
from radiogenomics.segment.pieces import fill_holes, largest_piece


@dataclass(frozen=True)
class Brain:
    chance: Image  # above one half inside the brain
    agreement: float  # lowest Dice of one view's own mask with the joint one, where that view has data


def find_brain(heads: list[Image], network: Network) -> Brain:
    """Average the network's view of each sequence, on one grid of HEAD_SPACING_MM. The first counts twice."""
    views = [(heads[0], ()), *((head, (0,)) for head in heads)]
    chances = [network(head_input(head.data), flip)[0] for head, flip in views]
    covered = [head.data > 0 for head, _ in views]
    # A scan has less say near the edge of its field of view, and in air that the scanner has blanked.
    weights = [smooth(mask.astype(np.float32), 1.5) ** 4 + 1e-6 for mask in covered]
    chance = _tidy(np.average(chances, axis=0, weights=weights))
    agreement = min(
        dice((own > 0.5) & seen, (chance > 0.5) & seen) for own, seen in zip(chances, covered, strict=True)
    )
    # Give back the 0.6 mm that training shaved off the BraTS masks, to match what the tumour network knows.
    return Brain(heads[0].with_data(smooth(chance, 1.0) + (TRAINING_OUTLINE - 0.5)), agreement)


def find_brain_with_deepbet(head: Image) -> Image:
    """The chance of brain by deepbet (Fisch et al., Comput Biol Med 2024), which is made for T1 scans."""
    engine = import_extra("deepbet.bet", "deepbet").BrainExtraction(no_gpu=True)
    return head.with_data(_tidy(engine.run_model(head.data.copy())))


def _tidy(chance: np.ndarray) -> np.ndarray:
    """Keep one piece without holes, and the soft edge that places its surface between voxels."""
    found = chance > 0.5
    if not found.any():
        raise InputError("No brain was found in the scans.")
    brain = fill_holes(largest_piece(found))
    return np.where(brain == found, chance, brain).astype(np.float32)
