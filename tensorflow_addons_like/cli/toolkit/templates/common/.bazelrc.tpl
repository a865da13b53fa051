import %workspace%/third_party/tfal/third_party/toolkit.bazelrc

# Everything comes from Python's packages and conda-forge's. Drop this to use http_archive.
common --repository_disable_download

# For a framework that `pip install --user` installed.
build --test_env=PYTHONUSERBASE
