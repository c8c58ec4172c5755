"""A case's measures as rows of text, with a cell for the core and one for the whole tumour."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from radiogenomics.core.regions import ATLAS_REGIONS
from radiogenomics.features.surgical.diameters import Foci
from radiogenomics.features.surgical.survey import Area, Survey
from radiogenomics.report.patient.names import SIDES, area_title, lobe_title

Row = tuple[str, list[str]]
NOTHING = "\N{EN DASH}"
FOCI_LISTED = 4


@dataclass(frozen=True)
class Tables:
    features: Mapping[str, float]
    survey: Survey

    @property
    def regions(self) -> list[str]:
        return list(self.survey.diameters)

    def own_anatomy(self) -> list[Row]:
        foci = self.survey.foci
        rows = [
            self._row("Volume", lambda r: _ml(self.features[f"volume_{r}_ml"])),
            self._row("Largest axial diameters", self._diameters),
            self._row("Separate foci", lambda r: _foci(foci[r])),
            self._row("Depth below the surface", lambda r: _gap(self._of(r, "depth_mm"), "reaches it")),
            self._row("Distance to the ventricles", self._ventricles),
        ]
        if any(len(found.volumes_ml) > 1 for found in foci.values()):
            rows.insert(3, self._row("Gap to the nearest focus", lambda r: _foci_gaps(foci[r])))
        return rows

    def parts(self) -> list[tuple[str, str]]:
        titles = {"ET": "enhancing", "NET": "non-enhancing or necrotic", "ED": "oedema"}
        volumes = {title: self.features[f"volume_{part}_ml"] for part, title in titles.items()}
        return [(title, _ml(volume)) for title, volume in volumes.items() if not math.isnan(volume)]

    def place(self) -> list[Row]:
        rows = [
            self._row("Side", self._side),
            self._row("Crosses the midline", self._crossing),
        ]
        shares = {
            lobe: [self.features[f"location_{region}_{lobe}_pct"] for region in self.regions]
            for lobe in ATLAS_REGIONS
        }
        ranked = sorted(shares.items(), key=lambda item: item[1], reverse=True)
        return rows + [
            (lobe_title(lobe), [f"{s:.0f}%" for s in found]) for lobe, found in ranked if max(found) >= 0.5
        ]

    def nearness(self, areas: list[Area]) -> list[Row]:
        return [(area_title(area.name), [self._near(r, area.name) for r in self.regions]) for area in areas]

    def shift(self) -> str:
        shift = self.survey.midline.shift_mm
        towards = f" to the {'right' if shift > 0 else 'left'}" if abs(shift) >= 1.5 else ""
        doubt = ", perhaps more: the tumour hides the midline" if self.survey.midline_hidden else ""
        return f"{abs(shift):.0f} mm{towards}{doubt}"

    def headline(self) -> str:
        region = self.regions[0]
        lobe = max(ATLAS_REGIONS, key=lambda name: self.features[f"location_{region}_{name}_pct"])
        side = SIDES[int(self._of(region, "side"))].replace("both", "both sides")
        volumes = {"TC": "core", "WT": "whole tumour"}
        sizes = ", ".join(f"{volumes[r]} {_ml(self.features[f'volume_{r}_ml'])}" for r in self.regions)
        return (
            f"{side.capitalize()}, mainly {lobe_title(lobe).lower()}: {sizes}. Midline shift {self.shift()}."
        )

    def _row(self, title: str, cell: Callable[[str], str]) -> Row:
        return title, list(map(cell, self.regions))

    def _of(self, region: str, measure: str) -> float:
        return self.survey.columns[f"surgical_{region}_{measure}"]

    def _diameters(self, region: str) -> str:
        return "{:.0f} \N{MULTIPLICATION SIGN} {:.0f} mm".format(*self.survey.diameters[region].lengths_mm)

    def _ventricles(self, region: str) -> str:
        return (
            "in contact"
            if self._of(region, "ventricle_contact") == 1
            else _gap(self._of(region, "ventricle_mm"))
        )

    def _side(self, region: str) -> str:
        side, left = int(self._of(region, "side")), self._of(region, "left_pct")
        return f"{SIDES[side]} ({max(left, 100 - left):.0f}%)" if side else f"both ({left:.0f}% left)"

    def _crossing(self, region: str) -> str:
        return (
            f"yes, {_ml(self._of(region, 'contralateral_ml'))}"
            if self._of(region, "crosses_midline")
            else "no"
        )

    def _near(self, region: str, area: str) -> str:
        overlap = self._of(region, f"{area}_ml")
        return f"overlaps {_ml(overlap)}" if overlap > 0 else _gap(self._of(region, f"{area}_mm"))


def _ml(volume: float) -> str:
    return "under 0.1 ml" if 0 < volume < 0.05 else f"{volume:.1f} ml"


def _gap(distance: float, at_zero: str = "touches") -> str:
    if math.isnan(distance):
        return NOTHING
    return f"{distance:.0f} mm" if distance > 0.5 else at_zero


def _listed(values: list[str], unit: str) -> str:
    return ", ".join(values[:FOCI_LISTED]) + (", ..." if len(values) > FOCI_LISTED else "") + f" {unit}"


def _foci(foci: Foci) -> str:
    count = len(foci.volumes_ml)
    return f"{count} ({_listed([f'{ml:.1f}' for ml in foci.volumes_ml], 'ml')})" if count > 1 else "1"


def _foci_gaps(foci: Foci) -> str:
    """Each smaller focus's gap, in the order of their volumes."""
    return (
        _listed([f"{gap:.0f}" for gap in foci.gaps_mm.min(axis=1)[1:]], "mm")
        if len(foci.gaps_mm) > 1
        else NOTHING
    )
