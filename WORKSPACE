workspace(name = "tfal")

load("//third_party:workspace.bzl", "tfal_workspace")

tfal_workspace()
