"""The one owner of a result folder. Every command writes through it."""
