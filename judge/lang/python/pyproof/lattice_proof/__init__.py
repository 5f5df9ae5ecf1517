"""Runs single tests against broken code, for the search in Lattice's own executable."""
