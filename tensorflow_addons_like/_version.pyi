# The build writes _version.py from pyproject.toml.
VERSION: str
