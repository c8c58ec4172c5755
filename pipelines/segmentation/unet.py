"""The 3D U-Net that both networks use."""

from itertools import pairwise

import torch
from torch import nn


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv3d(inputs, outputs, size, stride, padding=(size - 1) // 2, bias=False),
        nn.BatchNorm3d(outputs),
        nn.ReLU(inplace=True),
    )


class UNet(nn.Module):
    """Takes folded images and gives folded logits (see radiogenomics.segment.network.fold).

    Batch normalisation merges into the convolutions on export, and does not depend on the input's size.
    """

    def __init__(self, images: int, regions: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        top = widths[0]
        self.stem = convolution(8 * images, top)
        self.down = nn.ModuleList(convolution(a, b, 2, 2) for a, b in pairwise(widths))
        self.encode = nn.ModuleList(nn.Sequential(convolution(w, w), convolution(w, w)) for w in widths[1:])
        self.narrow = nn.ModuleList(convolution(b, a, 1) for a, b in pairwise(widths))
        self.decode = nn.ModuleList(convolution(w, w) for w in widths[:-1])
        self.head = nn.Sequential(
            convolution(top + 8 * images, 2 * top, 1), nn.Conv3d(2 * top, 8 * regions, 1)
        )
        nn.init.constant_(self.head[1].bias, -2)
        self.to(memory_format=torch.channels_last_3d)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        images = images.contiguous(memory_format=torch.channels_last_3d)
        levels = [self.stem(images)]
        for down, encode in zip(self.down, self.encode, strict=True):
            lower = down(levels[-1])
            levels.append(lower + encode(lower))
        features = levels.pop()
        for narrow, decode in zip(self.narrow[::-1], self.decode[::-1], strict=True):
            features = decode(levels.pop() + nn.functional.interpolate(narrow(features), scale_factor=2.0))
        return self.head(torch.cat([features, images], dim=1))
