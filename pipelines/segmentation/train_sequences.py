"""Train the sequence classifier. Run it again to resume.

python -m pipelines.segmentation.train_sequences BRATS sequences.pt
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import nn

from pipelines.segmentation.fitting import fit
from pipelines.segmentation.patients import ENDINGS, read, split
from pipelines.segmentation.sequence_examples import Source, draw_stacks
from radiogenomics.core.image import LabelMap
from radiogenomics.segment.sequences import CLASSES
from radiogenomics.study.phantoms import LOOKS, make_phantom

# Channels in, channels out, kernel and stride.
LAYERS = ((3, 16, 4, 2), (16, 24, 3, 2), (24, 24, 3, 1), (24, 40, 3, 2), (40, 40, 3, 1), (40, 64, 3, 2))


class SequenceNetwork(nn.Module):
    """Convolves each slice, then pools the stack: contrast shows in the mean, and vessels in the maximum."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks = nn.Sequential(
            *(
                nn.Sequential(nn.Conv2d(a, b, size, stride, 1, bias=False), nn.BatchNorm2d(b), nn.ReLU())
                for a, b, size, stride in LAYERS
            )
        )
        self.head = nn.Linear(2 * LAYERS[-1][1], len(CLASSES))
        self.to(memory_format=torch.channels_last)

    def forward(self, stacks: torch.Tensor) -> torch.Tensor:
        slices = stacks.flatten(0, 1).contiguous(memory_format=torch.channels_last)
        found = self.blocks(slices).unflatten(0, stacks.shape[:2])
        return self.head(torch.cat([found.mean(dim=(1, 3, 4)), found.amax(dim=(3, 4)).mean(dim=1)], dim=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("brats", type=Path, help="folder of BraTS cases with their labels")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=1800)
    arguments = parser.parse_args()

    sources = []
    for folder in split(arguments.brats)[0]:
        scans = {name: read(folder, ending).canonical() for name, ending in ENDINGS.items()}
        mask = read(folder, "seg").canonical()
        sources.append(Source(scans, LabelMap(mask.data.astype(np.uint8), mask.affine)))
    # A tumour that enhances tells a T1-Gd even where the voxels are too large to show a vessel.
    phantoms = [make_phantom(n, subtype, spacing=2 + n % 2) for n, subtype in enumerate(LOOKS)]
    sources += [Source(phantom.images, phantom.labels) for phantom in phantoms]
    torch.manual_seed(0)
    loss = partial(nn.functional.cross_entropy, label_smoothing=0.01)
    fit(SequenceNetwork(), partial(draw_stacks, sources), loss, arguments.checkpoint, arguments.steps, 3e-3)


if __name__ == "__main__":
    main()
