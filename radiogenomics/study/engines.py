"""The engine of each step, by its name in the settings. Another engine is one entry here."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.imaging.analysis import Analyser
from radiogenomics.imaging.engines import Engines
from radiogenomics.io.atlases.packaged import area_maps, load_atlas, load_intensity_reference
from radiogenomics.io.files import ASSETS
from radiogenomics.preprocess.atlas_warp import register_to_atlas
from radiogenomics.preprocess.bias import n4
from radiogenomics.preprocess.coregister import coregister
from radiogenomics.segment.brain import find_brain, find_brain_with_deepbet
from radiogenomics.segment.network import Network
from radiogenomics.segment.opinion import sketch_tumour
from radiogenomics.segment.scalp import share_beyond_brain
from radiogenomics.segment.sequences import sequence_probabilities
from radiogenomics.segment.tumour import segment_tumour
from radiogenomics.study import ants_engine


@cache
def load_network(name: str) -> Network:
    return Network((ASSETS / "networks" / f"{name}.onnx").read_bytes())


ENGINES: dict[str, dict[str, Callable[..., Any]]] = {
    "bias": {"builtin": n4, "ants": ants_engine.correct_bias},
    "coregistration": {"builtin": coregister, "ants": ants_engine.coregister},
    "atlas": {"builtin": register_to_atlas, "ants": ants_engine.register_to_atlas},
    "brain": {
        "builtin": lambda anchor, heads: find_brain(heads, load_network("brain")),
        "deepbet": lambda anchor, heads: find_brain_with_deepbet(anchor),
    },
    "tumour": {"builtin": lambda images, brain: segment_tumour(images, brain, load_network("tumour"))},
}


def make_analyser(settings: Settings) -> Analyser:
    quantiles = load_intensity_reference(settings.preprocess.intensity_reference)
    areas = partial(area_maps, settings.features.atlases)
    return Analyser(settings, choose_engines(settings), load_atlas(), quantiles, areas)


def choose_engines(settings: Settings) -> Engines:
    names = settings.engines.model_dump() | {"brain": settings.preprocess.brain_extraction}
    for step, name in names.items():
        if name not in ENGINES[step]:
            raise InputError(f"There is no {step} engine {name!r}. Choose {' or '.join(ENGINES[step])}.")
    chosen = {step: ENGINES[step][name] for step, name in names.items()}
    return Engines(
        correct_bias=chosen["bias"],
        coregister=chosen["coregistration"],
        register_to_atlas=chosen["atlas"],
        share_beyond_brain=lambda scan: share_beyond_brain(scan, load_network("scalp")),
        find_brain=chosen["brain"],
        sketch_tumour=lambda images, brain, closely: sketch_tumour(
            images, brain, closely, load_network("tumour")
        ),
        sequence_probabilities=lambda scan, brain: sequence_probabilities(
            scan, brain, load_network("sequences")
        ),
        segment_tumour=chosen["tumour"],
    )
