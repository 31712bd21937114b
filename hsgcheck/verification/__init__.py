"""The long jobs on claims: `verify`, `search` and `worst`."""
