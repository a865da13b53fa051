"""Forced alignment, and finding phrases."""
