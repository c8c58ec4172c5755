"""Measure a tumour network on the patients kept out of its training: the figures of the model card.

python -m pipelines.segmentation.evaluate BRATS held_out.onnx
"""

import argparse
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd

import radiogenomics as rg
from pipelines.segmentation.mistakes import in_slices, noisy
from pipelines.segmentation.patients import ENDINGS, read, split
from radiogenomics.core.image import Image, LabelMap, dice
from radiogenomics.core.regions import REGIONS
from radiogenomics.preprocess.resample import resample_labels
from radiogenomics.segment.network import Network
from radiogenomics.segment.tumour import LEAST_CONFIDENCE, Segmentation, segment_tumour
from radiogenomics.study.engines import ENGINES

Scans = dict[str, Image]


CONDITIONS: dict[str, Callable[[Scans], Scans]] = {
    "as scanned": lambda scans: scans,
    "5 mm slices": lambda scans: {name: in_slices(scan, 5) for name, scan in scans.items()},
    **{
        f"no {gone}": lambda scans, gone=gone: {n: s for n, s in scans.items() if n != gone}
        for gone in ENDINGS
    },
    "T1 alone": lambda scans: {"T1": scans["T1"]},
    "T1Gd alone, noisy": lambda scans: {"T1Gd": noisy(scans["T1Gd"], 0.15)},
    "12 mm slices, noisy": lambda scans: {
        name: noisy(in_slices(scan, 12), 0.25) for name, scan in scans.items()
    },
}


def agreement(ours: pd.DataFrame, experts: pd.DataFrame) -> pd.Series:
    """ICC(2,1), absolute agreement, of each feature (Shrout and Fleiss, Psychol Bull 1979)."""
    both = ours.notna() & experts.notna()
    ours, experts, n = ours.where(both), experts.where(both), both.sum()
    patients, error = 2 * ((ours + experts) / 2).var(), (ours - experts).var() / 2
    raters = n * (ours - experts).mean() ** 2 / 2
    return ((patients - error) / (patients + error + 2 * (raters - error) / n)).dropna()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("brats", type=Path)
    parser.add_argument("onnx", type=Path, help="exported from a run without --all")
    arguments = parser.parse_args()
    network, last = Network(arguments.onnx.read_bytes()), {}

    def candidate(images: Scans, brain: LabelMap) -> Segmentation:
        start = time.process_time()
        found = segment_tumour(images, brain, network)
        last.update(confidence=found.confidence, cpu_s=time.process_time() - start)
        return found

    ENGINES["tumour"]["candidate"] = candidate
    config = rg.Settings(engines={"tumour": "candidate"})
    warnings.simplefilter("ignore", rg.QualityWarning)
    rows, features = [], {"ours": [], "experts": []}
    for folder in split(arguments.brats)[1]:
        scans, mask = {name: read(folder, ending) for name, ending in ENDINGS.items()}, read(folder, "seg")
        truth = LabelMap(mask.data.astype(np.uint8), mask.affine)
        for condition, degrade in CONDITIONS.items():
            given = {name: nib.Nifti1Image(scan.data, scan.affine) for name, scan in degrade(scans).items()}
            found = rg.segment_tumour(given, config=config)
            labels = resample_labels(LabelMap(np.asarray(found.dataobj), found.affine), truth.grid)
            known = ("WT", "TC", "ET") if "T1Gd" in given else ("WT", "TC")
            row = {
                region: dice(labels.mask(REGIONS[region]), truth.mask(REGIONS[region])) for region in known
            }
            rows.append({"case": folder.name, "condition": condition, **row, **last})
            if condition == "as scanned":
                for rater, drawn in (("ours", found), ("experts", nib.Nifti1Image(truth.data, truth.affine))):
                    features[rater].append(rg.measure_case(given, drawn))

    table = pd.DataFrame(rows)
    print(table[table.condition == "as scanned"].round(3).to_string(index=False))
    print(table.groupby("condition", sort=False).mean(numeric_only=True).round(3))
    quality = pd.cut(table.WT, [-1, 0.7, 0.85, 1], labels=["WT Dice under 0.7", "0.7 to 0.85", "over 0.85"])
    print(pd.crosstab(quality, (table.confidence < LEAST_CONFIDENCE).rename("flagged")))
    icc = agreement(pd.DataFrame(features["ours"]), pd.DataFrame(features["experts"]))
    families = icc.groupby(lambda feature: feature.split("_")[0], sort=False)
    print(
        families.agg(
            features="size", median="median", share_over_075=lambda values: (values > 0.75).mean()
        ).round(2)
    )


if __name__ == "__main__":
    main()
