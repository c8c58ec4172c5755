"""Measure the checks on scans and masks, on the patients that no fitting or threshold has seen.

python -m pipelines.segmentation.evaluate_checks BRATS held_out.onnx
"""

import argparse
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from pipelines.segmentation.mistakes import RELABELLINGS, in_slices, mirrored, noisy, relabelled
from pipelines.segmentation.patients import ENDINGS, read, split
from radiogenomics.core.case import Quality, Scan
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Image, LabelMap
from radiogenomics.core.regions import defined_regions, scheme_regions
from radiogenomics.core.sequences import ANCHOR_ORDER
from radiogenomics.core.settings import Settings
from radiogenomics.imaging.engines import Engines, Source
from radiogenomics.imaging.naming import choose_scans, recognise
from radiogenomics.imaging.prepare import Prepared, prepare
from radiogenomics.imaging.supplied import Proposal, take_supplied
from radiogenomics.io.images.masks import to_mask
from radiogenomics.io.images.stored import Stored
from radiogenomics.preprocess.resample import resample_labels
from radiogenomics.segment.network import Network
from radiogenomics.segment.opinion import sketch_tumour
from radiogenomics.study.engines import choose_engines

Scans = dict[str, Image]
Trial = tuple[str, str, str]  # what was tried, in what way, and how it ended


def prepared_with_doubts(scans: Scans, engines: Engines) -> tuple[Prepared, list[str]]:
    sources = {name: Source(name, lambda name=name: scans[name]) for name in ANCHOR_ORDER if name in scans}
    return prepare(sources, Settings().preprocess, engines, quality := Quality()), quality.doubts


def scan_trials(scans: Scans, foreign: Scans, engines: Engines) -> Iterator[Trial]:
    changed = {("unenhanced scan", "T1Gd"): noisy(scans["T1"], 0.04)}
    for name in scans:
        changed |= {("mirrored scan", name): mirrored(scans[name]), ("foreign scan", name): foreign[name]}
    for (kind, name), scan in changed.items():
        yield kind, name, "flagged" if prepared_with_doubts(scans | {name: scan}, engines)[1] else "missed"
    looks = [recognise(Source("", lambda scan=scan: scan), engines) for scan in scans.values()]
    choice = choose_scans([""] * len(scans), list(scans), looks.__getitem__)
    for index, name in enumerate(scans):
        yield "nameless scan", name, "right" if choice.get(name) == index else "missed"


def mask_trials(
    own: LabelMap, foreign: list[LabelMap], prepared: Prepared, engines: Engines
) -> Iterator[Trial]:
    sketch = cache(partial(engines.sketch_tumour, prepared.images, prepared.brain))
    engines = engines._replace(sketch_tumour=lambda images, brain, closely: sketch(closely))

    def outcome(labels: np.ndarray, scheme: str | None) -> str:
        """`scheme` is the right one, if the mask is the patient's."""
        mask = to_mask(Stored(labels, own.affine), Scan((), "mask"), None, quality := Quality())
        try:
            known = take_supplied(mask, Proposal("mask"), prepared, engines, quality).known_regions
        except InputError:
            return "flagged"
        if quality.doubts or scheme is None:
            return "flagged" if quality.doubts else "missed"
        used, right = scheme_regions(str(quality.measures["label_scheme"])), scheme_regions(scheme)
        same = all(used[int(value)] == right[int(value)] for value in mask.values)
        return "right" if same and known == defined_regions(scheme) else "missed"

    yield "untouched mask", "", outcome(own.data, "brats")
    for name, (table, scheme) in RELABELLINGS.items():
        yield "relabelled mask", name, outcome(relabelled(own.data, table), scheme)
    for kind, masks in (("mirrored mask", [mirrored(own)]), ("foreign mask", foreign)):
        for mask in masks:
            yield kind, "labelled", outcome(mask.data, None)
            yield kind, "binary", outcome(np.minimum(mask.data, 1), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("brats", type=Path)
    parser.add_argument("onnx", type=Path, help="the tumour network, exported from a run without --all")
    parser.add_argument("--only", choices=["scans", "masks"])
    parser.add_argument("--training", action="store_true", help="use the other 24, to set thresholds on")
    arguments = parser.parse_args()
    network, folders = Network(arguments.onnx.read_bytes()), split(arguments.brats)[not arguments.training]
    engines = choose_engines(Settings())._replace(sketch_tumour=partial(sketch_tumour, network=network))

    def load(folder: Path, mm: int) -> Scans:
        return {name: in_slices(read(folder, ending), mm) for name, ending in ENDINGS.items()}

    @cache
    def labels(folder: Path) -> LabelMap:
        return LabelMap((mask := read(folder, "seg")).data.astype(np.uint8), mask.affine)

    rows = []
    for mm in (1, 5):
        for index, folder in enumerate(folders):
            scans, others = load(folder, mm), [folders[index - step] for step in range(1, 8)]
            prepared, doubts = prepared_with_doubts(scans, engines)
            trials = [("untouched scans", "", "flagged" if doubts else "right")]
            if arguments.only != "masks":
                trials += scan_trials(scans, load(others[0], mm), engines)
            if arguments.only != "scans":
                own, *foreign = (resample_labels(labels(f), prepared.anchor_grid) for f in (folder, *others))
                trials += mask_trials(own, foreign, prepared, engines)
            rows += [(folder.name, mm, *trial) for trial in trials]
    table = pd.DataFrame(rows, columns=["case", "slice_mm", "kind", "way", "outcome"])
    print(pd.crosstab([table.kind, table.slice_mm], table.outcome))
    is_untouched = table.kind.str.startswith("untouched")
    print(
        table[(table.outcome == "missed") | (is_untouched & (table.outcome == "flagged"))].to_string(
            index=False
        )
    )


if __name__ == "__main__":
    main()
