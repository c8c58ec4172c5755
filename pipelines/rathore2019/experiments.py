"""The honest experiments: each is one call of train, into a folder of its own."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import radiogenomics
from radiogenomics import Terminal

# Enough for p = 0.02, which is all that a positive control has to show.
CONTROL_PERMUTATIONS = 49


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    features: Path
    labels: Path
    target: str
    model: str = "svm"
    control: bool = False

    def run(self, out: Path, permutations: int, **options: Any) -> dict[str, Any]:
        terminal = Terminal()
        terminal.say(f"\n{self.title}")
        return radiogenomics.train(
            self.features,
            out / self.name,
            labels=self.labels,
            target=self.target,
            model=self.model,
            permutations=min(permutations, CONTROL_PERMUTATIONS) if self.control else permutations,
            reporter=terminal,
            **options,
        ).metrics


def plan(features: Path, clinical: Path, calls: Path, extracted: Path | None) -> list[Experiment]:
    experiments = [
        Experiment("subtype", "Subtype, Ceccarelli's labels", features, clinical, "subtype"),
        Experiment("subtype-calls", "Subtype, called from expression", features, calls, "subtype"),
        Experiment("idh", "IDH, SVM", features, clinical, "IDH", control=True),
        Experiment("idh-forest", "IDH, random forest", features, clinical, "IDH", "forest", control=True),
        Experiment(
            "idh-lower-grades",
            "IDH in lower grades, SVM",
            features,
            clinical,
            "IDH_in_lower_grades",
            control=True,
        ),
    ]
    if extracted:
        experiments.append(
            Experiment("subtype-mri", "Subtype, from the images", extracted, clinical, "subtype")
        )
    return experiments
