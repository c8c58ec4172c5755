"""Build the packaged IDH model from Bakas's tables, on the features that ours are shown to agree with.

python -m pipelines.idh_model --features GBM.csv LGG.csv --clinical CECCARELLI.tsv \
    --extracted DIR --cases brats_cases.csv --out WORK --model radiogenomics/assets/models/idh.zip

DIR is an extract folder that holds patients of Bakas's tables; the cases table gives their barcodes.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd

import radiogenomics
from pipelines.rathore2019.experiments import CONTROL_PERMUTATIONS
from pipelines.rathore2019.inputs import read_bakas, read_clinical
from radiogenomics import Terminal
from radiogenomics.io.tables.frames import to_numbers

# Lin's concordance, which unlike a correlation falls with any shift or change of scale.
AGREEMENT = 0.9
CAVEAT = (
    "This model mostly tells glioblastoma from lower-grade glioma, by how much of the tumour enhances. "
    "It gets about half of wild-type lower grades and mutant glioblastomas wrong, often confidently. "
    "It learnt from preoperative scans in TCGA, and has had no external validation."
)
# These add nothing to the shares of the whole, and soar when a segmentation finds little of a region.
UNBOUNDED_RATIOS = ["volume_ET_over_NET", "volume_ET_over_ED", "volume_NET_over_ED", "volume_ED_over_TC"]
LOCATIONS = {
    "SPATIAL_Frontal": "location_TC_frontal_pct",
    "SPATIAL_Temporal": "location_TC_temporal_pct",
    "SPATIAL_Parietal": "location_TC_parietal_pct",
    "SPATIAL_Occipital": "location_TC_occipital_pct",
    "SPATIAL_Basal_G": "location_TC_basal_ganglia_pct",
    "SPATIAL_CC_Fornix": "location_TC_cc_fornix_pct",
    "SPATIAL_Insula": "location_TC_insula_pct",
    "SPATIAL_Cere": "location_TC_cerebellum_pct",
    "SPATIAL_Brain_stem": "location_TC_brainstem_pct",
    "DIST_Vent_TC": "location_TC_ventricle_mm",
    "DIST_Vent_ED": "location_ED_ventricle_mm",
}


def in_our_terms(bakas: pd.DataFrame) -> pd.DataFrame:
    """Bakas's volume and location columns under our names and in our units."""
    table = bakas[list(LOCATIONS)].rename(columns=LOCATIONS)
    for column in bakas.filter(regex="^VOLUME_"):
        name = column.upper().replace("VOLUME", "volume").replace("OVER", "over").replace("BRAIN", "brain")
        table[name if "over" in name else f"{name}_ml"] = bakas[column] / (1 if "over" in name else 1000)
    return table


def concordance(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.Series:
    both = ours.notna() & theirs.notna()
    ours, theirs = ours[both], theirs[both]
    covariance = ((ours - ours.mean()) * (theirs - theirs.mean())).mean()
    return 2 * covariance / (ours.var(ddof=0) + theirs.var(ddof=0) + (ours.mean() - theirs.mean()) ** 2)


def build(features: pd.DataFrame, labels: pd.DataFrame, out: Path, path: Path, **options: int | None) -> None:
    training = radiogenomics.train(
        features,
        out,
        labels=labels,
        id_column="patient",
        target="IDH",
        site_column="site",
        clinical="age",
        model="logistic",
        reporter=Terminal(),
        **options,
    )
    trained = training.model.trained
    card = trained.card.model_copy(update={"portable": True, "caveat": CAVEAT})
    radiogenomics.Model(replace(trained, card=card)).save(path)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--features", type=Path, nargs="+", required=True)
    for name in ("clinical", "extracted", "cases", "out", "model"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    theirs = in_our_terms(to_numbers(read_bakas(given.features).set_index("ID")))
    labels = read_clinical(given.clinical)
    barcodes = pd.read_csv(given.cases, index_col="case_id")["tcga_barcode"].dropna()
    ours = pd.read_csv(given.extracted / "features.csv", index_col="case_id").rename(index=barcodes)
    shared = ours.index.intersection(theirs.index)
    agreement = concordance(ours.loc[shared, theirs.columns], theirs.loc[shared])
    print(f"Concordance on {len(shared)} patients:\n{agreement.sort_values().round(3).to_string()}")
    features = theirs.loc[:, agreement >= AGREEMENT].drop(columns=UNBOUNDED_RATIOS, errors="ignore")

    held_out = given.out / "held-out"
    build(
        features.drop(index=shared), labels, held_out, held_out / "idh.zip", permutations=19, jobs=given.jobs
    )
    calls = radiogenomics.predict(held_out / "idh.zip", given.extracted, given.out / "calls").table
    calls["barcode"] = calls["case_id"].map(barcodes)
    calls["IDH"] = calls["barcode"].map(labels.set_index("patient")["IDH"])
    shown = ["barcode", "IDH", "predicted", "probability_Mutant", "confident", "unlike_training"]
    print(calls.loc[calls["barcode"].isin(shared), shown].round(2).to_string(index=False))

    build(
        features, labels, given.out / "all", given.model, permutations=CONTROL_PERMUTATIONS, jobs=given.jobs
    )


if __name__ == "__main__":
    main()
