"""Report sections of the expression commands."""
