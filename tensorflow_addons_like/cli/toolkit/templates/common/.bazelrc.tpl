import %workspace%/third_party/tfal/third_party/toolkit.bazelrc
