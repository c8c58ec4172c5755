"""Which of a patient's studies is trained on."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from radiogenomics.core.case import Study


def studies_left_out(studies: Iterable[Study]) -> dict[str, str]:
    """Why each study but one per patient is not trained on.

    The one is the last before the day of surgery, if that is known; else the earliest complete one.
    """
    by_patient = defaultdict(list)
    for study in sorted(studies, key=_in_time):
        by_patient[study.patient_id].append(study)
    left_out: dict[str, str] = {}
    for group in by_patient.values():
        surgery = min((study.surgery for study in group if study.surgery), default=None)
        if surgery and any(study.acquired for study in group):
            before = [study for study in group if study.acquired and study.acquired < surgery]
            left_out |= {study.case_id: "not dated before surgery" for study in group if study not in before}
            group, rule = before[::-1], "last study before surgery"
        else:
            rule = "earliest complete study" if any(study.complete for study in group) else "earliest study"
        if group:
            chosen = next((study for study in group if study.complete), group[0])
            why = f"{chosen.case_id} is this patient's {rule}"
            left_out |= {study.case_id: why for study in group if study is not chosen}
    return left_out


def _in_time(study: Study) -> tuple[date, bool, list[str]]:
    """Without dates, names decide: preoperative ones first, and 2 before 10."""
    name = study.case_id.lower()
    preoperative = re.search(r"(?<![a-z])(pre|baseline)", name.removeprefix(study.patient_id.lower()))
    parts = [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
    return study.acquired or date.max, not preoperative, parts
