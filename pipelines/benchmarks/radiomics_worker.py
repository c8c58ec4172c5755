"""Time one radiomics package on one image and several masks, reading included.

This runs in the package's own environment, so it imports nothing else of the project.
"""

import json
import logging
import sys
import tempfile
import time
from collections.abc import Callable

BIN_WIDTH = 25
Counter = Callable[[str, str], int]


def radiogenomics() -> Counter:
    from radiogenomics import measure

    return lambda image, mask: measure(image, mask, features="full", bin_width=BIN_WIDTH).count()


def pyradiomics() -> Counter:
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    extractor = RadiomicsFeatureExtractor(binWidth=BIN_WIDTH, additionalInfo=False)
    return lambda image, mask: len(extractor.execute(image, mask))


def flash_radiomics() -> Counter:
    from flash_radiomics import RadiomicsFeatureExtractor

    extractor = RadiomicsFeatureExtractor(backend="cpu", binWidth=BIN_WIDTH, additionalInfo=False)

    def count(image: str, mask: str) -> int:
        with tempfile.TemporaryDirectory() as folder:  # it always saves its results
            return len(extractor.execute(image, mask, output_hdf5_path=f"{folder}/features.h5"))

    return count


def pictologics() -> Counter:
    from pictologics import RadiomicsPipeline

    families = ["intensity", "morphology", "texture", "histogram", "ivh"]
    steps = [
        {"step": "discretise", "params": {"method": "FBS", "bin_width": BIN_WIDTH, "min_val": 0}},
        {"step": "extract_features", "params": {"families": families}},
    ]
    pipeline = RadiomicsPipeline().add_config("same", steps)
    return lambda image, mask: pipeline.run(image=image, mask=mask, config_names=["same"])["same"].count()


PACKAGES = {f.__name__: f for f in (radiogenomics, pyradiomics, flash_radiomics, pictologics)}


def main(package: str, image: str, *masks: str) -> None:
    logging.disable(logging.WARNING)
    count = PACKAGES[package]()
    count(image, masks[0])  # compiles and imports
    results = []
    for mask in masks:
        seconds: list[float] = []
        while len(seconds) < 2 or (len(seconds) < 9 and sum(seconds) < 2):
            start = time.process_time()
            features = int(count(image, mask))
            seconds.append(time.process_time() - start)
        results.append({"features": features, "cpu_s": min(seconds)})
    print(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
