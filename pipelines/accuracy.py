"""How far `extract` agrees with outside references. The tests and the imaging benchmark both use these."""

from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd

import radiogenomics
from radiogenomics.core.image import Image, LabelMap, dice
from radiogenomics.core.regions import ATLAS_REGIONS, REGIONS

BAKAS_REGIONS = (
    "Frontal",
    "Temporal",
    "Parietal",
    "Occipital",
    "Basal_G",
    "CC_Fornix",
    "Insula",
    "Cere",
    "Brain_stem",
)


def read(path: Path) -> Image:
    image = nib.load(path)
    return Image(image.get_fdata(dtype=np.float32), image.affine)


def read_labels(path: Path) -> LabelMap:
    image = read(path)
    return LabelMap(image.data.astype(np.uint8), image.affine)


def raw_case_agreement(data: Path, extracted: Path) -> dict[str, float]:
    """Dice of the raw case's brain mask with HD-BET's, and of its tumour with another model's."""
    ours, references = extracted / "cases/TCGA-FG-6692", data / "mri/raw-reference"
    brain = dice(
        read_labels(ours / "brain_mask.nii.gz").mask(),
        read_labels(references / "t1ce_hdbet_mask.nii.gz").mask(),
    )
    aligned = radiogenomics.register(references / "sri24_t1ce.nii.gz", ours / "T1Gd.nii.gz", rigid=True)
    labels = read_labels(ours / "segmentation.nii.gz")
    other = labels.with_data(
        np.asarray(aligned.apply(references / "sri24_model_segmentation.nii.gz").dataobj)
    )
    scores = {
        name: dice(labels.mask(REGIONS[name]), other.mask(REGIONS[name])) for name in ("WT", "TC", "ET")
    }
    return {f"{name} Dice": round(score, 3) for name, score in ({"brain": brain} | scores).items()}


def location_agreement(data: Path, out: Path) -> dict[str, float]:
    """Extract the BraTS cases that are in Bakas's TCGA tables, and compare the core's place with his."""
    cases = pd.read_csv(data / "mri/brats_cases.csv").dropna(subset="tcga_barcode")
    files = {"T1": "t1", "T1Gd": "t1ce", "T2": "t2", "FLAIR": "flair", "mask": "seg"}
    manifest = cases[["case_id"]].assign(
        **{
            role: [data.resolve() / f"mri/brats/{n}/{n}_{end}.nii.gz" for n in cases.case_id]
            for role, end in files.items()
        }
    )
    out.mkdir(parents=True, exist_ok=True)
    manifest.to_csv(out / "manifest.csv", index=False)
    radiogenomics.extract(out / "manifest.csv", out / "results")
    ours = pd.read_csv(out / "results/features.csv", index_col="case_id").loc[cases.case_id]
    tables = [
        pd.read_csv(data / f"tcga/TCGA_{grade}_radiomicFeatures.csv", index_col="ID")
        for grade in ("GBM", "LGG")
    ]
    published = pd.concat(tables).loc[cases.tcga_barcode]
    shares = np.minimum(
        ours[[f"location_TC_{region}_pct" for region in ATLAS_REGIONS]].to_numpy(),
        published[[f"SPATIAL_{region}" for region in BAKAS_REGIONS]].to_numpy(float),
    )
    gaps = np.abs(ours.location_TC_ventricle_mm.to_numpy() - published.DIST_Vent_TC.to_numpy(float))
    return {
        "region overlap %": round(float(shares.sum(axis=1).mean()), 1),
        "ventricle gap mm": round(float(np.median(gaps)), 2),
    }
