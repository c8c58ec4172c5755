"""Train the tumour network. Run it again to resume.

python -m pipelines.segmentation.train_tumour BRATS held_out.pt
python -m pipelines.segmentation.train_tumour BRATS all.pt --all --start held_out.pt \\
    --steps 5500 --rate 6e-3
"""

import argparse
from functools import partial
from pathlib import Path

import torch

from pipelines.segmentation.fitting import fit, load_weights, segmentation_loss
from pipelines.segmentation.patients import load_patient, split
from pipelines.segmentation.tumour_examples import Source, draw_batch
from pipelines.segmentation.unet import UNet


def tumour_network() -> UNet:
    return UNet(images=4, regions=3, widths=(24, 48, 80, 112))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("brats", type=Path, help="folder of BraTS cases with their labels")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--all", action="store_true", help="train on the held-out patients too")
    parser.add_argument("--start", type=Path, help="checkpoint whose weights to start from")
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--rate", type=float, default=1e-2)
    arguments = parser.parse_args()

    torch.manual_seed(0)
    network = tumour_network()
    torch.nn.init.constant_(network.head[1].bias, -3.5)  # few voxels are tumour
    if arguments.start:
        load_weights(network, arguments.start)
    training, held_out = split(arguments.brats)
    sources = [Source(load_patient(folder)) for folder in training + held_out * arguments.all]
    draw, seed = partial(draw_batch, sources), int(arguments.all)
    fit(network, draw, segmentation_loss, arguments.checkpoint, arguments.steps, arguments.rate, seed=seed)


if __name__ == "__main__":
    main()
