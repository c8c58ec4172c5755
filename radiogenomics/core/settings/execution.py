"""Where cases are processed. None of this changes a result."""

from pydantic import Field

from radiogenomics.core.settings.section import Section


class ExecutionSettings(Section):
    """Where cases are processed. None of this changes a result."""

    jobs: int | None = Field(default=None, ge=1)
    """Worker processes. By default, one per core."""
