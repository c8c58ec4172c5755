"""Shapes of known geometry, in a spherical brain whose place in the atlas is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from radiogenomics.core.aligned import AlignedCase
from radiogenomics.core.image import Grid, LabelMap
from radiogenomics.core.regions import ED, ET, REGIONS
from radiogenomics.features.surgical.catalogue import AREAS, COLUMNS
from radiogenomics.features.surgical.diameters import find_foci, largest_diameters
from radiogenomics.features.surgical.survey import place_areas, survey_case
from radiogenomics.preprocess.atlas_warp import AtlasWarp

BRAIN_MM = 60
VENTRICLE, VENTRICLE_MM = (0, 0, 0), 6
AREA_CENTRES, AREA_MM = [(-30, 10, 32), (-32, 32, 0), (-35, -15, -8), (0, -45, 0)], 10


class World:
    def __init__(self, spacing):
        self.spacing = spacing
        affine = np.diag([spacing, spacing, spacing, 1.0])
        affine[:3, 3] = -63.3
        self.grid = Grid((int(128 / spacing),) * 3, affine)
        self.x, self.y, self.z = np.ix_(*[np.arange(self.grid.shape[0]) * spacing - 63.3] * 3)

    def ball(self, centre, radius):
        return (self.x - centre[0]) ** 2 + (self.y - centre[1]) ** 2 + (self.z - centre[2]) ** 2 <= radius**2

    def labels(self, data):
        return LabelMap(data.astype(np.uint8), self.grid.affine)

    def measure(self, core, oedema=False, known=tuple(REGIONS), pushed_mm=0):
        labels = self.labels(np.where(core, ET, ED * oedema))
        brain, ventricles = (
            self.labels(self.ball((0, 0, 0), BRAIN_MM)),
            self.labels(self.ball(VENTRICLE, VENTRICLE_MM)),
        )
        coarse = self.grid.crop((slice(None, None, 4),) * 3)
        displacement = np.zeros((3, *coarse.shape), np.float32)
        displacement[0] = -pushed_mm
        warp = AtlasWarp(np.eye(4), displacement, coarse, 1)
        atlas = self.labels(sum(n * self.ball(centre, AREA_MM) for n, centre in enumerate(AREA_CENTRES, 1)))
        areas = place_areas([(list(AREAS), atlas)], warp, self.grid)
        self.survey = survey_case(
            AlignedCase({}, brain, labels, labels, known, brain, ventricles), warp, areas
        )
        columns = self.survey.columns
        assert list(columns) == [name for name, _, _ in COLUMNS]
        return {name.removeprefix("surgical_"): value for name, value in columns.items()}

    def near(self, millimetres):
        return pytest.approx(millimetres, abs=self.spacing, rel=0.03)


@pytest.fixture(scope="module", params=[1, 2])
def world(request):
    return World(request.param)


def ball_ml(radius):
    return 4 / 3 * np.pi * radius**3 / 1000


def test_a_left_ball_in_its_oedema(world):
    centre = np.array([-28, 5, 3])
    found = world.measure(world.ball(centre, 12), world.ball(centre, 19))
    for region, radius in {"TC": 12, "WT": 19}.items():
        own = {name[3:]: value for name, value in found.items() if name.startswith(region)}
        assert (own["side"], own["left_pct"], own["crosses_midline"], own["contralateral_ml"]) == (
            -1,
            100,
            0,
            0,
        )
        assert (own["foci"], own["largest_focus_pct"], own["foci_gap_mm"]) == (1, 100, 0)
        assert [own["diameter_mm"], own["perpendicular_mm"]] == world.near([2 * radius] * 2)
        assert own["diameter_product_mm2"] == own["diameter_mm"] * own["perpendicular_mm"]
        assert [own[f"centre_{axis}_mm"] for axis in "xyz"] == pytest.approx(centre, abs=0.3)
        assert own["depth_mm"] == world.near(BRAIN_MM - np.linalg.norm(centre) - radius)
        assert own["ventricle_mm"] == world.near(np.linalg.norm(centre) - radius - VENTRICLE_MM)
        for name, place in zip(AREAS, AREA_CENTRES, strict=True):
            assert own[f"{name}_mm"] == world.near(max(np.linalg.norm(centre - place) - radius - AREA_MM, 0))
    assert found["TC_ventricle_contact"] == 0 and found["TC_motor_ml"] == 0
    assert found["brain_midline_shift_mm"] == pytest.approx(0, abs=1e-6)


def test_overlap_is_the_lens_of_two_balls(world):
    radius, apart = 16, 12
    found = world.measure(world.ball(np.add(AREA_CENTRES[2], (apart, 0, 0)), radius))
    total, difference = radius + AREA_MM, radius - AREA_MM
    lens = np.pi * (total - apart) ** 2 * (apart**2 + 2 * apart * total - 3 * difference**2) / (12 * apart)
    assert found["TC_language_temporal_ml"] == pytest.approx(lens / 1000, rel=0.03)
    assert found["TC_language_temporal_mm"] == 0


def test_the_part_beyond_the_midline_is_a_cap(world):
    radius, height = 22, 12
    found = world.measure(world.ball((radius - height, 20, 0), radius))
    cap = np.pi * height**2 * (3 * radius - height) / 3000
    # The midline may lie anywhere in the slab of voxels that it cuts.
    slab = np.pi * height * (2 * radius - height) * world.spacing / 2000
    assert found["TC_contralateral_ml"] == pytest.approx(cap, abs=slab)
    assert found["TC_left_pct"] == pytest.approx(100 * cap / ball_ml(radius), abs=3)
    assert (found["TC_side"], found["TC_crosses_midline"], found["TC_ventricle_contact"]) == (1, 1, 1)
    assert world.measure(world.ball((1, 20, 0), radius))["TC_side"] == 0


def test_a_midline_that_is_pushed_aside_is_not_crossed(world):
    tumour = world.ball((-12, 25, 0), 20)
    assert world.measure(tumour)["TC_crosses_midline"] == 1
    assert world.measure(tumour, pushed_mm=8)["TC_crosses_midline"] == 0


def test_a_tumour_on_the_septum_is_said_to_hide_the_midline(world):
    for x, hidden in ((-10, True), (-30, False)):
        world.measure(world.ball((x, 0, 12), 18))
        assert world.survey.midline_hidden is hidden


def test_foci_and_their_gaps(world):
    chain = world.ball((25, -25, 0), 14) | world.ball((25, 3, 0), 8) | world.ball((25, 33, 0), 7)
    found = world.measure(chain | world.ball((-20, 0, 30), 2))
    assert found["TC_foci"] == 3
    assert found["TC_foci_gap_mm"] == world.near(30 - 8 - 7)
    assert found["TC_largest_focus_pct"] == pytest.approx(100 * 14**3 / (14**3 + 8**3 + 7**3), rel=0.03)
    assert found["TC_diameter_mm"] == world.near(28)
    assert find_foci(chain, world.spacing).gaps_mm.min(axis=1) == world.near([6, 6, 15])


def test_a_tumour_at_the_surface_has_no_depth(world):
    assert world.measure(world.ball((55, 0, 0), 12) & world.ball((0, 0, 0), BRAIN_MM))["TC_depth_mm"] == 0


@pytest.mark.parametrize("known", [("WT",), tuple(REGIONS)])
def test_an_unknown_or_empty_core_leaves_its_cells_empty(world, known):
    found = world.measure(False, world.ball((30, 0, 0), 1.8), known)
    assert all(np.isnan(value) == name.startswith("TC") for name, value in found.items())
    assert found["WT_foci"] == 1


@given(st.floats(14, 40), st.floats(0.25, 0.9), st.floats(0, np.pi), st.floats(0, 1))
def test_diameters_of_any_ellipsoid(major, ratio, angle, offset):
    x, y, z = np.ix_(np.arange(90) - 44 - offset, np.arange(90) - 44.3, np.arange(30) - 15)
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    found = largest_diameters((along / major) ** 2 + (across / (ratio * major)) ** 2 + (z / 12) ** 2 <= 1, 1)
    assert found.lengths_mm == pytest.approx((2 * major, 2 * ratio * major), abs=1, rel=0.03)
    first, second = np.diff(found.lines, axis=1)[:, 0]
    assert abs(first @ second) <= 0.5 * found.lengths_mm[0] + 1e-6
    assert abs(found.axial_slice - 15) <= 2


def test_diameters_cross_necrosis_but_not_the_brain_around_a_bend():
    x, y, _ = np.ogrid[-35:35, -35:35, :1]
    ring = (np.hypot(x, y) <= 30) & (np.hypot(x, y) >= 24) & np.ones((1, 1, 1), bool)
    assert largest_diameters(ring, 1).lengths_mm == pytest.approx((60, 60), abs=1)
    assert largest_diameters(ring & (x > -10), 1).lengths_mm[0] == pytest.approx(
        2 * (30**2 - 24**2) ** 0.5, abs=3
    )


@given(st.integers(0, 10_000), st.floats(0.01, 0.9))
def test_the_lines_of_any_mask_end_on_it_and_the_centre_is_in_it(seed, density):
    mask = np.random.default_rng(seed).random((9, 7, 3)) < density
    mask[4, 3, 1] = True
    found = largest_diameters(mask, 2)
    fill = ndimage.map_coordinates(
        np.pad(mask[..., found.axial_slice], 1) * 1.0, found.lines.reshape(4, 2).T + 1, order=1
    )
    assert fill == pytest.approx([0.5] * 4)
    assert found.lengths_mm[0] >= found.lengths_mm[1] >= 0
    assert np.linalg.norm(np.diff(found.lines, axis=1), axis=2).ravel() * 2 == pytest.approx(found.lengths_mm)
    assert mask[find_foci(mask, 2).centre]
