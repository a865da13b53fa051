local_repository(
    name = "tfal",
    path = "third_party/tfal",
)

load("@tfal//third_party:workspace.bzl", "tfal_workspace")

tfal_workspace()
