/bazel-*
/dist/
/.venv/
/venv/
__pycache__/
