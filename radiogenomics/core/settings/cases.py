"""Finding cases and reading their masks."""

from radiogenomics.core.settings.section import Section


class CaseSettings(Section):
    """Finding cases and reading their masks."""
