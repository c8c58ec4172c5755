import nibabel as nib
import numpy as np
import pytest

from radiogenomics import InputError
from radiogenomics.io.atlases.files import read_region_names
from radiogenomics.io.atlases.packaged import area_maps
from radiogenomics.io.config import resolve_settings
from radiogenomics.io.results.layout import RUN_FILE
from radiogenomics.io.results.run_file import write_run_file
from radiogenomics.study.stages.versions import features_fingerprint

# FSL's 2 mm grid, whose first axis runs to the left.
AFFINE = np.array([[-2, 0, 0, 90], [0, 2, 0, -126], [0, 0, 2, -72], [0, 0, 0, 1.0]])
POINTS = nib.affines.apply_affine(AFFINE, np.moveaxis(np.indices((91, 109, 91)), 0, -1))
LEFT, RIGHT = (-26, -20, 30), (30, 10, 10)


def blob(centre):
    """Half its peak at 10 mm."""
    return 0.5 ** (np.linalg.norm(POINTS - centre, axis=-1) / 10) ** 2


def save(path, data, affine=AFFINE):
    path.parent.mkdir(exist_ok=True)
    nib.Nifti1Image(data.astype(np.float32), affine).to_filename(path)
    return path


def regions(*paths):
    settings = resolve_settings(features={"atlases": list(map(str, paths))})
    _, *own = area_maps(settings.features.atlases)
    return {
        name: labels.grid.to_world(np.argwhere(labels.data == number))
        for names, labels in own
        for number, name in enumerate(names, 1)
    }


def assert_balls(found, expected):
    assert list(found) == list(expected)
    for name, centre in expected.items():
        assert found[name].mean(axis=0) == pytest.approx(centre, abs=0.7)
        assert (3 * len(found[name]) / 4 / np.pi) ** (1 / 3) == pytest.approx(10, abs=0.5)


def test_a_label_map_takes_its_names_from_the_table_beside_it(tmp_path):
    path = save(tmp_path / "My Tracts.nii.gz", 3 * (blob(LEFT) > 0.5) + 1007 * (blob(RIGHT) > 0.5))
    assert_balls(regions(path), {"atlas_my_tracts_3": LEFT, "atlas_my_tracts_1007": RIGHT})
    (tmp_path / "My Tracts.csv").write_text("index,name\n3,CST (left)\n1007,=Arcuate <R>\n")
    assert_balls(regions(path), {"atlas_my_tracts_cst_left": LEFT, "atlas_my_tracts_arcuate_r": RIGHT})


def test_a_folder_of_masks_and_probabilities_may_overlap(tmp_path):
    save(tmp_path / "a.nii", 255 * (blob(LEFT) > 0.5))
    save(tmp_path / "b.nii.gz", 0.8 * blob(LEFT))
    save(tmp_path / "c.nii.gz", np.rint(100 * blob(RIGHT)))
    (tmp_path / "._a.nii").write_text("clutter")
    assert_balls(regions(tmp_path), {"atlas_a": LEFT, "atlas_b": LEFT, "atlas_c": RIGHT})


@pytest.mark.parametrize("first", [0, 1])
def test_each_volume_of_a_4d_file_is_a_region(tmp_path, first):
    path = save(tmp_path / "x.nii", np.stack([blob(LEFT), blob(RIGHT)], axis=-1))
    (tmp_path / "x.txt").write_text(f"{first} left\n{first + 1} right\n")
    assert_balls(regions(path), {"atlas_x_left": LEFT, "atlas_x_right": RIGHT})


def test_more_labels_than_a_byte_holds(tmp_path):
    cubes = np.arange(1, 301).reshape(6, 10, 5).repeat(4, 0).repeat(4, 1).repeat(4, 2)
    labels = np.zeros(POINTS.shape[:3])
    labels[33:57, 35:75, 35:55] = cubes
    settings = resolve_settings(features={"atlases": [str(save(tmp_path / "x.nii", labels))]})
    *_, (names, last) = area_maps(settings.features.atlases)
    assert (names[0], names[-1]) == ("atlas_x_256", "atlas_x_300")
    centre = last.grid.to_world(np.argwhere(last.data == len(names))).mean(axis=0)
    assert centre == pytest.approx(POINTS[labels == 300].mean(axis=0), abs=1)


def test_the_settings_carry_the_content_and_no_path(tmp_path):
    path = save(tmp_path / "secret" / "x.nii", blob(LEFT))
    (tmp_path / "study.toml").write_text('[features]\natlases = ["secret/x.nii"]\n')
    settings = resolve_settings(tmp_path / "study.toml")
    write_run_file(tmp_path / RUN_FILE, settings, {}, {})
    assert "secret" not in (tmp_path / RUN_FILE).read_text()
    save(path, blob(RIGHT))
    assert resolve_settings(tmp_path / RUN_FILE) == settings == resolve_settings(settings)
    assert features_fingerprint(resolve_settings(tmp_path / "study.toml")) != features_fingerprint(settings)


def test_unusable_atlases_are_refused_by_name(tmp_path):
    good = save(tmp_path / "good.nii", 1 * (blob(LEFT) > 0.5) + 2 * (blob(RIGHT) > 0.5))
    (tmp_path / "void").mkdir()
    (tmp_path / "good.csv").write_text("1,left\n")
    for paths, message in [
        ([tmp_path / "absent.nii"], "absent.nii cannot be read"),
        ([tmp_path / "void"], "void holds no"),
        ([save(tmp_path / "empty.nii", 0 * blob(LEFT))], "empty.nii .* marks no voxel"),
        (
            [save(tmp_path / "native.nii", blob(LEFT), np.diag([2, 2, 2, 1]))],
            "native.nii is not in MNI space",
        ),
        ([good], "good.csv gives no name for the label 2"),
        ([save(tmp_path / "twice.nii", blob(LEFT))] * 2, "more than one region twice"),
    ]:
        with pytest.raises(InputError, match=message):
            regions(*paths)
    damaged = resolve_settings(features={"atlases": [{"regions": ["x"], "voxels": "AAAA"}]})
    with pytest.raises(InputError, match="damaged"):
        list(area_maps(damaged.features.atlases))


@pytest.mark.parametrize(
    "text",
    [
        "1,Left CST\n5,Fornix\n",
        ",Label,Region\n0,1,Left CST\n1,5,Fornix\n",
        "Atlas;2024\n\nname;index\nLeft CST;1\nFornix;5\n",
        "index\tabbreviation\tname\n1\tCST\tLeft CST\n5\tFx\tFornix\n",
        '# ITK-SNAP\n    1  255  0  0   1  1  1  "Left CST"\n    5  0  255  0   0.5  1  1  "Fornix"\n',
        "1 Left CST\n5 Fornix\n",
        "1 Left CST 255 0 0 0\n5 Fornix 0 255 0 0\n",
        "index,name\n1,Left CST\n5,Fornix\nExported from a spreadsheet\n",
    ],
)
def test_tables_of_names(tmp_path, text):
    (tmp_path / "names.txt").write_text(text)
    assert read_region_names(tmp_path / "names.txt") == {1: "Left CST", 5: "Fornix"}


@pytest.mark.parametrize("text", ["left\nright\n", "1\n2\n", "1,left\n1,right\n"])
def test_tables_that_name_nothing_are_refused(tmp_path, text):
    (tmp_path / "names.txt").write_text(text)
    with pytest.raises(InputError, match=r"names\.txt"):
        read_region_names(tmp_path / "names.txt")


def test_the_packaged_areas_hold_their_landmarks():
    ((names, areas),) = area_maps(())
    landmarks = {
        (-38, -22, 56): "motor",  # the hand knobs
        (38, -22, 56): "motor",
        (-52, 20, 12): "language_frontal",
        (-56, -42, 6): "language_temporal",
        (-8, -82, 4): "visual",  # the calcarine sulci
        (10, -82, 4): "visual",
        (52, 20, 12): None,
        (0, 50, 0): None,
    }
    for place, name in landmarks.items():
        assert [None, *names][areas.data[tuple(areas.grid.to_indices(np.array(place)).astype(int))]] == name
