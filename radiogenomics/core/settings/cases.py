"""Finding cases and reading their masks."""

from pydantic import Field, field_validator

from radiogenomics.core.schemes import scheme_name
from radiogenomics.core.settings.section import Section


class CaseSettings(Section):
    """Finding cases and reading their masks."""

    label_scheme: str | None = None
    """What supplied masks' labels mean (`--label-scheme`): `brats`, `brats2013`, `brats2023`, `brats2024`,
    `decathlon`, `binary`, or a list such as `1=ED,2=NET,3=ET`. By default the data set's own."""
    join_window_days: int = Field(default=3, ge=0, le=90)
    """Two incomplete DICOM studies of one patient, at most this far apart, make one case."""

    @field_validator("label_scheme")
    @classmethod
    def _known_scheme(cls, text: str | None) -> str | None:
        return scheme_name(text) if text else None
