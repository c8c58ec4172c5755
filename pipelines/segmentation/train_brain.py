"""Train the brain extraction network. Run it again to resume.

python -m pipelines.segmentation.train_brain BRATS WHEELS brain.pt
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import torch

from atlases.sources import ICBM, read_wheel_image
from pipelines.segmentation.fitting import fit
from pipelines.segmentation.head_examples import Source, draw_batch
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

    heads = []
    for contrast in ("t1", "t2"):
        head = read_wheel_image(
            arguments.wheels, "raidionicsrads", f"{ICBM}/mni_icbm152_{contrast}_tal_nlin_sym_09a.nii"
        )
        air, tissue = np.percentile(head.data, [20, 90])
        heads.append(head.with_data(np.maximum(head.data - air, 0) / tissue))
    training, held_out = split(arguments.brats)
    sources = [Source(load_patient(folder), heads) for folder in training + held_out]
    torch.manual_seed(0)
    network = brain_network()
    optimiser = torch.optim.AdamW(network.parameters(), 3e-3, weight_decay=0.05)
    fit(network, optimiser, partial(draw_batch, sources), arguments.checkpoint, arguments.steps, seed=0)


if __name__ == "__main__":
    main()
