"""A stage's values may change only together with its version, or old caches and models would be trusted.

After raising a version, store the new values with: python -m tests.study.stages.test_versions
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pytest

from radiogenomics.core.settings import Settings
from radiogenomics.io.files import ASSETS, checksum
from radiogenomics.io.images.volumes import write_volume
from radiogenomics.io.sources.discovery import find_cases
from radiogenomics.study.phantoms import make_phantom
from radiogenomics.study.stages.case import process_case
from radiogenomics.study.stages.versions import CHECKS_ASSETS, VERSIONS, stage_version
from tests.study.stages.inline import task_for
from tests.study.stages.perfusion import leaky_series

GOLDEN = Path(__file__).with_name("golden_values.json")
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
    "maps": ("intensity_ED_ADC_mean", "intensity_NET_ADC_mean", "intensity_ED_rCBV_mean"),
}


def current_values(folder):
    phantom = make_phantom(3, spacing=3, skull=True)
    write_volume(phantom.write(folder / "case") / "adc.nii.gz", phantom.images["T2"])
    write_volume(folder / "case" / "dsc.nii.gz", leaky_series(phantom))
    case = find_cases(folder / "case", Settings()).cases[0]
    supplied, segmented = (
        process_case(
            task_for(
                case, folder, Settings(preprocess={"spacing_mm": 3}, segment={"ignore_supplied": ignore})
            )
        )
        for ignore in (False, True)
    )
    values = supplied.quality.measures | supplied.features
    values |= {f"segmented_{name}": value for name, value in segmented.features.items()}
    return {
        stage: {
            "version": version.number,
            "files": [checksum(ASSETS / name)[:16] for name in version.assets],
            "values": {
                name: float(f"{value:.5g}")
                for name, value in values.items()
                if name.startswith(PREFIXES[stage]) and np.isfinite(value)
            },
        }
        for stage, version in VERSIONS.items()
    }


def moved(now, stored):
    """What differs, by more than another processor's rounding can move a voxel between regions or bins."""
    names = [] if now["files"] == stored["files"] else ["its files"]
    for name, value in stored["values"].items():
        slack = 0.5 if name.endswith("_pct") else 0.003
        names += [name] * (now["values"].get(name) != pytest.approx(value, rel=0.01, abs=slack))
    return names


def regenerated(current, golden):
    """The values to store. A stage's may change only if its version has been raised."""
    kept = {stage: old for stage, old in golden.items() if current[stage]["version"] <= old["version"]}
    for stage, old in kept.items():
        if names := moved(current[stage], old):
            raise ValueError(f"Raise VERSIONS[{stage!r}], since this has changed: {', '.join(names)}")
    return current | kept


def test_no_stage_changes_without_its_version(tmp_path):
    golden, current = json.loads(GOLDEN.read_text()), current_values(tmp_path)
    assert all(stage["values"] for stage in current.values())
    assert regenerated(current, golden) == golden, "store the new values; see this file's docstring"


@pytest.mark.parametrize("change", [{"files": ["other weights"]}, {"values": {"segmented_volume_WT_ml": 1}}])
def test_golden_values_cannot_be_regenerated_under_the_same_version(change):
    golden = json.loads(GOLDEN.read_text())
    current = golden | {"segment": golden["segment"] | change}
    with pytest.raises(ValueError, match="Raise VERSIONS"):
        regenerated(current, golden)
    current["segment"]["version"] += 1
    assert regenerated(current, golden) == current


def test_every_asset_of_the_imaging_is_pinned():
    folders = [ASSETS / name for name in ("atlas", "eloquent", "networks")]
    packaged = {path.relative_to(ASSETS).as_posix() for folder in folders for path in folder.glob("*.*")}
    assert packaged == {name for version in VERSIONS.values() for name in version.assets} | {*CHECKS_ASSETS}
    assert all(stage_version(stage) == version.number for stage, version in VERSIONS.items())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        values = regenerated(current_values(Path(scratch)), json.loads(GOLDEN.read_text()))
    GOLDEN.write_text(json.dumps(values, indent=1) + "\n")
