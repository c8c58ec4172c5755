import numpy as np
import pandas as pd

from radiogenomics.model.screening import perfect_separators, screen_features


def test_dates_ids_and_the_target_are_left_out_and_honest_features_kept():
    rng, labels = np.random.default_rng(0), np.arange(40) % 2
    kept = {
        "number_of_voxels": rng.integers(1e4, 9e4, 40),
        "VOLUME_BRAIN": rng.integers(1.2e6, 1.6e6, 40),
        "glcm_ET_T1_Id": rng.random(40),
        "candidate_count": rng.integers(5, size=40),
        "multifocal": rng.integers(2, size=40),
        "survival_days": 300 * labels + rng.integers(300, size=40),
    }
    unfit = {
        "the target itself": {"IDH status": rng.random(40), "group": 3 - labels},
        "dates": {"ScanDate": rng.integers(43_000, 45_000, 40), "when": 20190301 + rng.integers(28, size=40)},
        "ids or row numbers": {"Patient No.": rng.permutation(40), "column 1": np.arange(40)},
        "constant or empty": {"flat": np.ones(40), "blank": np.full(40, np.nan)},
        "excluded by the settings": {"TGM_p1": rng.random(40)},
    }
    table = pd.DataFrame(
        kept | {name: v for group in unfit.values() for name, v in group.items()}, dtype=float
    )
    assert screen_features(table, labels, "idh_status", ["tgm_*"]) == {k: list(v) for k, v in unfit.items()}
    assert perfect_separators(table[list(kept)], labels) == ["survival_days"]
