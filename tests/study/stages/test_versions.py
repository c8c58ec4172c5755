"""A stage's values may change only together with its version, or old caches and models would be trusted.

After raising a version, store the new values with: python -m tests.study.stages.test_versions
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pytest

from radiogenomics.core.settings import Settings
from radiogenomics.io.assets import ASSETS
from radiogenomics.io.checksums import checksum
from radiogenomics.io.discovery import find_cases
from radiogenomics.io.images import write_volume
from radiogenomics.study.phantoms import make_phantom
from radiogenomics.study.stages.case import process_case
from radiogenomics.study.stages.versions import VERSIONS

GOLDEN = Path(__file__).with_name("golden_values.json")
FILES = {
    "prepare": ["networks/brain.onnx"],
    "segment": ["networks/tumour.onnx"],
    "atlas": ["atlas/template.nii.gz"],
    "measure": [
        "atlas/regions.nii.gz",
        "atlas/ventricles.nii.gz",
        "atlas/intensity_reference.json",
        "eloquent/areas.nii.gz",
    ],
    "maps": [],
}
PREFIXES = {
    "prepare": ("noise_", "bias_", "alignment_", "brain_ml"),
    "segment": ("segmented_volume_WT_ml", "segmented_volume_TC_ml", "segmented_volume_ET_ml"),
    "atlas": ("atlas_correlation", "location_WT_"),
    "measure": (
        "volume_",
        "shape_WT_",
        "shape2d_TC_",
        "intensity_ET_T1Gd_",
        "glcm_ED_FLAIR_",
        "histogram_ED_T2_",
        "edge_WT_",
    ),
    "maps": ("intensity_ED_ADC_mean", "intensity_NET_ADC_mean"),
}


def current_values(folder):
    phantom = make_phantom(3, spacing=3, skull=True)
    write_volume(phantom.write(folder / "case") / "adc.nii.gz", phantom.images["T2"])
    case = find_cases(folder / "case", Settings()).cases[0]
    supplied, segmented = (
        process_case(
            case,
            folder / "cases/out",
            Settings(preprocess={"spacing_mm": 3}, segment={"ignore_supplied": ignore}),
        )
        for ignore in (False, True)
    )
    values = supplied.quality.measures | supplied.features
    values |= {f"segmented_{name}": value for name, value in segmented.features.items()}
    return {
        stage: {
            "version": version,
            "files": [checksum(ASSETS / name)[:16] for name in FILES[stage]],
            "values": {
                name: float(f"{value:.5g}")
                for name, value in values.items()
                if name.startswith(PREFIXES[stage]) and np.isfinite(value)
            },
        }
        for stage, version in VERSIONS.items()
    }


def test_no_stage_changes_without_its_version(tmp_path):
    golden = json.loads(GOLDEN.read_text())
    for stage, now in current_values(tmp_path).items():
        assert now["version"] == golden[stage]["version"], "store the new values; see this file's docstring"
        advice = f"raise VERSIONS[{stage!r}]"
        assert now["values"]
        assert now["files"] == golden[stage]["files"], advice
        for name, value in golden[stage]["values"].items():
            # Processors round differently, which can move a voxel from one region or bin to the next.
            slack = 0.5 if name.endswith("_pct") else 0.003
            assert now["values"][name] == pytest.approx(value, rel=0.01, abs=slack), f"{name}: {advice}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        GOLDEN.write_text(json.dumps(current_values(Path(scratch)), indent=1) + "\n")
