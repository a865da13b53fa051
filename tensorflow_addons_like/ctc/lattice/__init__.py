"""Lattices: their best paths, alternatives and rescoring."""
