"""Builds, loads and examines op libraries, for `load` and for `tfal doctor`."""

from pathlib import Path

# A copy of the build rules, at their paths in the repository.
RULES = Path(__file__).parent / "rules"
