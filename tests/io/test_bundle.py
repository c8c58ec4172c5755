import zipfile
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as hnp

from radiogenomics.core.errors import InputError
from radiogenomics.io import bundle
from radiogenomics.io.bundle import read_bundle, write_bundle


@pytest.fixture
def path(tmp_path):
    write_bundle(tmp_path / "model.zip", "model", 1, {"classes": ["Ä", "b"]}, {"w": np.arange(3.0)})
    return tmp_path / "model.zip"


def append(path, name, content):
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)


@given(hnp.arrays(hnp.floating_dtypes() | hnp.integer_dtypes(), hnp.array_shapes(min_dims=0, min_side=0)))
def test_arrays_come_back_as_written(tmp_path_factory, array):
    path = tmp_path_factory.mktemp("bundle") / "a.zip"
    write_bundle(path, "model", 1, {}, {"svm/weights": array.T})
    np.testing.assert_array_equal(read_bundle(path, "model").arrays["svm/weights"], array.T, strict=True)


def test_the_same_contents_give_the_same_bytes(path, tmp_path):
    read = read_bundle(path, "model")
    assert read.manifest == {"classes": ["Ä", "b"]}
    write_bundle(tmp_path / "again.zip", "model", read.version, read.manifest, read.arrays)
    assert (tmp_path / "again.zip").read_bytes() == path.read_bytes()


def test_another_kind_or_a_newer_format_is_refused(path):
    with pytest.raises(InputError, match="something else"):
        read_bundle(path, "signature")
    write_bundle(path, "model", 2, {}, {})
    with pytest.raises(InputError, match="newer radiogenomics"):
        read_bundle(path, "model")


def test_a_truncated_file_is_refused_by_name(path):
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match=r"model\.zip cannot be read"):
        read_bundle(path, "model")


def test_an_array_of_objects_is_never_unpickled(path):
    stream = BytesIO()
    np.save(stream, np.array([{"a": 1}]), allow_pickle=True)
    append(path, "objects.npy", stream.getvalue())
    with pytest.raises(InputError, match="not plain numbers"):
        read_bundle(path, "model")


def test_an_array_that_overstates_its_shape_is_never_allocated(path):
    stream = BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)})
    append(path, "huge.npy", stream.getvalue())
    with pytest.raises(InputError, match="size that it claims"):
        read_bundle(path, "model")


@pytest.mark.parametrize("limit", ["MAX_MEMBERS", "MAX_UNPACKED_MB", "MAX_MANIFEST_MB"])
def test_contents_past_a_limit_are_refused(path, monkeypatch, limit):
    monkeypatch.setattr(bundle, limit, 0)
    with pytest.raises(InputError, match="limit"):
        read_bundle(path, "model")
