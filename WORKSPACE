workspace(name = "tfal")

load("//third_party:python.bzl", "packages_repository")
load("//third_party:workspace.bzl", "tfal_workspace")

# Our tests need more than pytest.
packages_repository(
    name = "local_test_packages",
    group = "test",
)

tfal_workspace()
