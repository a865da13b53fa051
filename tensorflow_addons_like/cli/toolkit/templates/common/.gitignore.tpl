/bazel-*
/dist/
/.venv/
/venv/
__pycache__/
/.tfal-python
