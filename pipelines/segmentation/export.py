"""Turn a checkpoint into the ONNX file that the package ships.

python -m pipelines.segmentation.export tumour all.pt radiogenomics/assets/networks/tumour.onnx
"""

import argparse
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from pipelines.segmentation.fitting import load_weights
from pipelines.segmentation.train_brain import brain_network
from pipelines.segmentation.train_scalp import scalp_network
from pipelines.segmentation.train_sequences import SequenceNetwork
from pipelines.segmentation.train_tumour import tumour_network
from pipelines.segmentation.unet import UNet
from radiogenomics.io.files import write_bytes
from radiogenomics.segment.network import Network, fold

NETWORKS = {
    "brain": brain_network,
    "scalp": scalp_network,
    "sequences": SequenceNetwork,
    "tumour": tumour_network,
}


class Graph:
    """Writes the U-Net with its first axis as the batch axis, and each 3D convolution as a sum of 2D ones.

    onnxruntime runs that about a quarter faster than its own 3D convolutions.
    """

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, kind: str, *inputs: str, **attributes: object) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, values: object, dtype: type = np.int64) -> str:
        self.constants.append(numpy_helper.from_array(np.array(values, dtype), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def slices(self, source: str, start: int, stop: int = 2**31, step: int = 1) -> str:
        return self.node("Slice", source, *(self.constant([value]) for value in (start, stop, 0, step)))

    def convolve(self, source: str, layer: nn.Conv3d) -> str:
        weights, size, stride = layer.weight.detach().numpy(), layer.kernel_size[0], layer.stride[0]
        parts = [source]
        if size == 3:
            padded = self.node("Pad", source, self.constant([1, 0, 0, 0, 1, 0, 0, 0]))
            parts = [self.slices(padded, 0, -2), source, self.slices(padded, 2)]
        elif stride == 2:
            parts = [self.slices(source, start, step=2) for start in (0, 1)]
        total = None
        for depth, part in enumerate(parts):
            # Stored at half precision; onnxruntime widens them once, on loading.
            kernel = self.node("Cast", self.constant(weights[:, :, depth], np.float16), to=TensorProto.FLOAT)
            bias = [self.constant(layer.bias.detach().numpy(), np.float32)] if depth == 0 else []
            term = self.node("Conv", part, kernel, *bias, pads=[layer.padding[0]] * 4, strides=[stride] * 2)
            total = self.node("Add", term, total) if total else term
        return total

    def block(self, source: str, block: nn.Sequential) -> str:
        return self.node("Relu", self.convolve(source, fuse_conv_bn_eval(block[0], block[1])))

    def double(self, source: str) -> str:
        scales = self.constant([2, 1, 2, 2], np.float32)
        return self.node(
            "Resize", source, "", scales, coordinate_transformation_mode="asymmetric", nearest_mode="floor"
        )

    def saved(self, name: str, output: str, *shapes: list[int | str]) -> bytes:
        """The ONNX file, given the shapes of its input and its output."""
        ends = [
            [helper.make_tensor_value_info(end, TensorProto.FLOAT, shape)]
            for end, shape in zip(("images", output), shapes, strict=True)
        ]
        content = helper.make_graph(self.nodes, name, *ends, self.constants)
        return helper.make_model(
            content, opset_imports=[helper.make_opsetid("", 17)], ir_version=8
        ).SerializeToString()


def to_onnx(network: UNet) -> bytes:
    graph = Graph()
    images = graph.node("Transpose", "images", perm=[1, 0, 2, 3])
    levels = [graph.block(images, network.stem)]
    for down, encode in zip(network.down, network.encode, strict=True):
        lower = graph.block(levels[-1], down)
        levels.append(graph.node("Add", lower, graph.block(graph.block(lower, encode[0]), encode[1])))
    features = levels.pop()
    for narrow, decode in zip(network.narrow[::-1], network.decode[::-1], strict=True):
        features = graph.block(
            graph.node("Add", levels.pop(), graph.double(graph.block(features, narrow))), decode
        )
    features = graph.block(graph.node("Concat", features, images, axis=1), network.head[0])
    chances = graph.node(
        "Transpose", graph.node("Sigmoid", graph.convolve(features, network.head[1])), perm=[1, 0, 2, 3]
    )
    sizes = [[count, "x", "y", "z"] for count in (network.stem[0].in_channels, network.head[1].out_channels)]
    return graph.saved("unet", chances, *sizes)


def classifier_to_onnx(network: SequenceNetwork) -> bytes:
    """From one stack of slices to its logits."""
    graph, found = Graph(), "images"
    for block in network.blocks:
        layer = fuse_conv_bn_eval(block[0], block[1])
        weights = [graph.constant(part.detach().numpy(), np.float32) for part in (layer.weight, layer.bias)]
        found = graph.node("Relu", graph.node("Conv", found, *weights, pads=[1] * 4, strides=layer.stride))
    pooled = graph.node(
        "Concat", *(graph.node(f"Global{kind}Pool", found) for kind in ("Average", "Max")), axis=1
    )
    stack = graph.node("Flatten", graph.node("ReduceMean", pooled, axes=[0]))
    head = [graph.constant(part.detach().numpy(), np.float32) for part in network.head.parameters()]
    logits = graph.node("Gemm", stack, *head, transB=1)
    return graph.saved("sequences", logits, ["slices", 3, "x", "y"], [1, network.head.out_features])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("onnx", type=Path)
    arguments = parser.parse_args()

    network = NETWORKS[arguments.network]().eval().requires_grad_(False)
    load_weights(network, arguments.checkpoint)
    rng = np.random.default_rng(0)
    if isinstance(network, UNet):
        model, images = (
            to_onnx(network),
            fold(rng.random((network.stem[0].in_channels // 8, 48, 32, 64), np.float32)),
        )
        expected = network(torch.from_numpy(images)[None]).sigmoid()[0]
    else:
        model, images = classifier_to_onnx(network), rng.random((6, 3, 48, 64), np.float32)
        expected = network(torch.from_numpy(images)[None])
    np.testing.assert_allclose(Network(model).run(images), expected, atol=0.01)
    write_bytes(arguments.onnx, model)


if __name__ == "__main__":
    main()
