"""Reading expression matrices and calling subtypes."""

from radiogenomics.core.settings.section import Section


class ExpressionSettings(Section):
    """Reading expression matrices and calling subtypes."""
