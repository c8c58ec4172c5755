"""Train the network that finds what a scan shows besides the brain. Run it again to resume.

python -m pipelines.segmentation.train_scalp BRATS WHEELS scalp.pt
"""

import argparse
from functools import partial
from pathlib import Path

import torch

from pipelines.segmentation.fitting import fit, segmentation_loss
from pipelines.segmentation.head_examples import template_heads
from pipelines.segmentation.patients import load_patient, split
from pipelines.segmentation.scalp_examples import Source, draw_batch
from pipelines.segmentation.unet import UNet


def scalp_network() -> UNet:
    return UNet(images=2, regions=1, widths=(16, 24, 32, 48))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("brats", type=Path, help="folder of BraTS cases with their labels")
    parser.add_argument("wheels", type=Path, help="the atlas recipe's downloads")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=1400)
    arguments = parser.parse_args()

    heads = template_heads(arguments.wheels)
    sources = [Source(load_patient(folder), heads) for folder in split(arguments.brats)[0]]
    torch.manual_seed(0)
    fit(
        scalp_network(),
        partial(draw_batch, sources),
        segmentation_loss,
        arguments.checkpoint,
        arguments.steps,
        1e-2,
    )


if __name__ == "__main__":
    main()
