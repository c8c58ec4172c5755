"""Train the brain extraction network. Run it again to resume.

python -m pipelines.segmentation.train_brain BRATS WHEELS brain.pt
"""

import argparse
from functools import partial
from pathlib import Path

import torch

from pipelines.segmentation.fitting import fit, segmentation_loss
from pipelines.segmentation.head_examples import Source, draw_batch, template_heads
from pipelines.segmentation.patients import load_patient, split
from pipelines.segmentation.unet import UNet


def brain_network() -> UNet:
    return UNet(images=1, regions=1, widths=(16, 32, 48, 64))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("brats", type=Path, help="folder of BraTS cases with their labels")
    parser.add_argument(
        "wheels", type=Path, help="the atlas recipe's downloads, for the template with its skull"
    )
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=4500)
    arguments = parser.parse_args()

    heads = template_heads(arguments.wheels)
    training, held_out = split(arguments.brats)
    sources = [Source(load_patient(folder), heads) for folder in training + held_out]
    torch.manual_seed(0)
    draw, adam = partial(draw_batch, sources), torch.optim.AdamW
    fit(
        brain_network(),
        draw,
        segmentation_loss,
        arguments.checkpoint,
        arguments.steps,
        3e-3,
        make_optimiser=adam,
    )


if __name__ == "__main__":
    main()
