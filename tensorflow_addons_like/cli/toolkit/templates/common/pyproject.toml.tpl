[build-system]
requires = []
build-backend = "pep517_backend"
backend-path = ["third_party/tfal/tools/rules"]

# The build adds the releases of %{Framework} that the library fits.
[project]
name = "%{name}"
version = "0.1.0"
description = "A native extension for %{Framework}"
readme = "README.md"
requires-python = ">=3.11"

[tool.tfal]
frameworks = ["%{framework}"]
