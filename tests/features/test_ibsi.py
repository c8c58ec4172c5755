"""IBSI's digital phantom against its consensus values."""

import pandas as pd
import pytest

from radiogenomics import Settings, measure
from radiogenomics.features.families import FAMILIES

STATISTICS = "mean skew kurt var median min p10 p90 max iqr range mad rmad medad cov qcod"
# IBSI's tags, in the order of our measures that have an IBSI code. A tag with a stem of its own has a slash.
TAGS = {
    "shape": (
        "morph_{}",
        "area_mesh sphericity pca_maj_axis pca_min_axis pca_least_axis pca_elongation pca_flatness volume "
        "vol_approx av comp_1 comp_2 sph_dispr asphericity diam vol_dens_aabb area_dens_aabb vol_dens_aee "
        "area_dens_aee vol_dens_conv_hull area_dens_conv_hull",
    ),
    "intensity": (
        "stat_{}",
        f"{STATISTICS} energy rms /morph_integ_int /morph_com /loc_peak_loc /loc_peak_glob /morph_moran_i "
        "/morph_geary_c",
    ),
    "levels": ("ih_{}", f"{STATISTICS} mode entropy uniformity max_grad max_grad_g min_grad min_grad_g"),
    "ivh": ("ivh_{}", "v10 v90 i10 i90 diff_v10_v90 diff_i10_i90"),
    "glcm": (
        "cm_{}_3D_{how}",
        "contrast corr energy inv_diff joint_max joint_avg joint_var joint_entr diff_avg diff_var diff_entr "
        "sum_avg sum_var sum_entr dissimilarity inv_diff_norm inv_diff_mom inv_diff_mom_norm inv_var "
        "auto_corr clust_tend clust_shade clust_prom info_corr1 info_corr2",
    ),
    "glrlm": (
        "rlm_{}_3D_{how}",
        "sre lre lgre hgre srlge srhge lrlge lrhge glnu glnu_norm rlnu rlnu_norm r_perc gl_var "
        "rl_var rl_entr",
    ),
    "glszm": (
        "szm_{}_3D",
        "sze lze lgze hgze szlge szhge lzlge lzhge glnu glnu_norm zsnu zsnu_norm z_perc gl_var "
        "zs_var zs_entr",
    ),
    "gldzm": (
        "dzm_{}_3D",
        "sde lde lgze hgze sdlge sdhge ldlge ldhge glnu glnu_norm zdnu zdnu_norm z_perc gl_var "
        "zd_var zd_entr",
    ),
    "gldm": (
        "ngl_{}_3D",
        "lde hde lgce hgce ldlge ldhge hdlge hdhge glnu glnu_norm dcnu dcnu_norm dc_perc gl_var dc_var "
        "dc_entr dc_energy",
    ),
    "ngtdm": ("ngt_{}_3D", "coarseness contrast busyness complexity strength"),
}


def test_every_three_dimensional_consensus_value_is_met(data):
    folder = data / "mri/ibsi"
    ours = {}
    for directions, how in (("averaged", "avg"), ("merged", "comb")):
        config = Settings(features={"directions": directions, "local_intensity": True})
        phantom = folder / "digital_phantom"
        found = measure(phantom / "phantom.nii.gz", phantom / "mask.nii.gz", bin_width=1, config=config)
        for family, (pattern, tags) in TAGS.items():
            for entry, tag in zip(
                (m for m in FAMILIES[family].measures if m.ibsi), tags.split(), strict=True
            ):
                ours[tag[1:] if tag[0] == "/" else pattern.format(tag, how=how)] = found[
                    f"{family}_{entry.name}"
                ]

    table = pd.read_csv(folder / "reference_values/ibsi_1_dig_phantom.csv", sep=";", index_col="tag").dropna()
    table = table[~table.index.str.contains("_2D|_2_5D")]
    assert set(ours) == set(table.index)
    assert len(table) == 210
    for tag, (value, tolerance) in table.iterrows():
        # The consensus is given to three significant digits.
        assert float(f"{ours[tag]:.3g}") == pytest.approx(value, abs=tolerance + 1e-12), tag
