from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from radiogenomics import InputError, Settings
from radiogenomics.expression.fitting import Trainer
from radiogenomics.io.bundle import read_bundle, write_bundle
from radiogenomics.io.expression.signature import BUILT_IN, read_signature, write_signature
from tests.expression.cohorts import as_samples, planted

# Two levels of PAM on planted((12, 12, 12), genes=45, effect=3): A, and BC with the subclasses B and C.
# It stands for the files that users already have, so it is never written again.
FORMAT_1 = Path(__file__).with_name("signature_format1.zip")


def test_the_stored_format_1_signature_still_calls_its_classes():
    values, labels = planted(genes=45, effect=3, seed=5)
    calls = read_signature(FORMAT_1).call(values)
    assert calls["subtype"].tolist() == labels.tolist()
    assert calls["main_type"].tolist() == labels.replace({"B": "BC", "C": "BC"}).tolist()


@pytest.mark.parametrize("method", ["centroid", "pam", "lad", "svm", "rank-knn"])
def test_a_signature_reads_back_and_holds_no_ids(tmp_path, method):
    values, labels = planted(genes=45)
    signature = Trainer(Settings(expression={"fit_method": method})).fit(values, as_samples(labels))
    write_signature(tmp_path / "signature.zip", signature)
    pd.testing.assert_frame_equal(read_signature(tmp_path).call(values), signature.call(values))
    manifest = read_bundle(tmp_path / "signature.zip", "signature").manifest
    assert "case0" not in str(manifest)
    assert manifest["holds_training_rows"] == (method in ("svm", "rank-knn"))


@pytest.mark.parametrize("name", BUILT_IN)
def test_no_packaged_signature_holds_samples(name):
    assert not read_signature(name).holds_rows


@pytest.mark.parametrize(
    ("version", "changes", "cause"),
    [
        (2, {}, "newer"),
        (1, {"rule0.centre": np.zeros(1000)}, "damaged"),
        (1, {"rule0.counts": np.array([np.nan, 1])}, "damaged"),
        (1, {"statistics0.means": np.zeros((5, 2))}, "damaged"),
    ],
)
def test_a_newer_or_damaged_signature_is_refused(tmp_path, version, changes, cause):
    bundle = read_bundle(FORMAT_1, "signature")
    write_bundle(tmp_path / "s.zip", "signature", version, bundle.manifest, bundle.arrays | changes)
    with pytest.raises(InputError, match=f"s.zip.*{cause}"):
        read_signature(tmp_path / "s.zip")
