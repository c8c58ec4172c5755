"""The packaged networks."""

from functools import cache
from typing import Literal

from radiogenomics.io.assets import ASSETS
from radiogenomics.segment.network import Network


@cache
def load_network(name: Literal["brain", "tumour"]) -> Network:
    return Network((ASSETS / "networks" / f"{name}.onnx").read_bytes())
