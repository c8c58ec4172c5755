"""Predict a brain tumour's molecular subtype from preoperative MRI."""

import os

import lazy_loader

from radiogenomics.core.compiling import choose_cache_folder

__version__ = "0.1.0"

choose_cache_folder()
# onnxruntime starts an uploader and stores a device id as it loads, unless this is set first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# The names in __init__.pyi are imported on first use, so that the command starts without the heavy libraries.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
