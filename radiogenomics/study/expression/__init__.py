"""The expression commands as functions."""
