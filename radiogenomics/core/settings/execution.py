"""Where cases are processed. None of this changes a result."""

from pydantic import Field

from radiogenomics.core.settings.section import Section


class ExecutionSettings(Section):
    """Where cases are processed. None of this changes a result."""

    jobs: int | None = Field(default=None, ge=1)
    """Worker processes. By default, one per core, and for `extract` at most one per 2 GB of memory."""
    scheduler: str | None = Field(default=None, exclude=True)
    """Address of a Dask scheduler whose workers process the cases (`--scheduler`). Not saved in run.toml."""
    case_minutes: float = Field(default=30, gt=0)
    """A case that takes longer than this fails, and its worker is replaced."""
    case_memory_gb: float = Field(default=8, gt=0)
    """A case that needs more memory than this fails, and its worker is replaced."""
