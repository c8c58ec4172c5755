"""The commands as functions, the stage cache and execution."""
