"""Predict a brain tumour's molecular subtype from preoperative MRI."""

import os
from importlib import import_module
from typing import Any

from radiogenomics.core.compiling import choose_cache_folder

__version__ = "0.1.0"

choose_cache_folder()
# onnxruntime starts an uploader and stores a device id as it loads, unless this is set first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Imported on first use, so that the command starts without loading the scientific libraries.
_EXPORTS = {
    "ComBat": "model.combat",
    "ForwardSelector": "model.selection",
    "InputError": "core.errors",
    "Settings": "core.settings",
    "SubtypeClassifier": "model.classifier",
    "check": "study.check",
    "classify_expression": "study.expression.classify",
    "compare_expression": "study.expression.compare",
    "demo": "study.demo",
    "discover_subtypes": "study.expression.discover",
    "enrich_expression": "study.expression.enrich",
    "extract": "study.extract",
    "fit_signature": "study.expression.fit",
    "harmonize_expression": "study.expression.harmonize",
    "measure": "study.measure",
    "predict": "study.predict",
    "run": "study.run",
    "survival": "study.survival",
    "train": "study.train",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
