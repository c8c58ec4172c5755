"""Freeze the quantiles that histograms are matched to.

python -m atlases.build_intensity_reference BRATS
"""

import argparse
from pathlib import Path

import numpy as np

from pipelines.segmentation.patients import load_patient
from radiogenomics.core.regions import REFERENCE_MEDIAN
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.imaging.normalise import landmarks
from radiogenomics.io.files import ASSETS, write_json
from radiogenomics.preprocess.bias import n4

REFERENCE_PATIENT = "Brats18_TCIA02_135_1"


def patient_quantiles(folder: Path) -> np.ndarray:
    patient = load_patient(folder)
    normal = patient.brain & ~patient.labels.mask()
    quantiles = np.array([landmarks(n4(patient.images[name], normal).image, normal) for name in SEQUENCES])
    return REFERENCE_MEDIAN * quantiles / np.median(quantiles, axis=1, keepdims=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("brats", type=Path, help="folder of BraTS cases with their labels")
    patients = {
        f.name: patient_quantiles(f) for f in sorted(parser.parse_args().brats.iterdir()) if f.is_dir()
    }
    references = {"cohort": np.mean(list(patients.values()), axis=0), "patient": patients[REFERENCE_PATIENT]}
    write_json(
        ASSETS / "atlas" / "intensity_reference.json",
        {
            name: dict(zip(SEQUENCES, rows.round(2).tolist(), strict=True))
            for name, rows in references.items()
        },
    )


if __name__ == "__main__":
    main()
