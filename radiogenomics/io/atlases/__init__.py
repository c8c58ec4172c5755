"""The packaged atlases, and a user's own."""
