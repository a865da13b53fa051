.venv
dist
third_party/tfal
venv
