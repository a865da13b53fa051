# %{name}

A native extension for %{Framework}. Its source is `%{name}/%{name}.cc`, and
`%{name}/%{name}_test.py` shows it in use.

```sh
./bazelw test //...                   # build and test
./bazelw run //:build_wheel -- dist   # write a manylinux wheel into dist/
pip install .                         # build for this machine, and install
```

`./bazelw` needs Linux, `python3` and `g++`. It sets up Bazel in `~/.cache/tfal`, once, and uses the
%{Framework} of your Python. To use another Python, set `TFAL_PYTHON` to its absolute path.

The wheel is not tied to a release of %{Framework}, and can go to PyPI as it is. Its first build fetches a
pinned compiler. `tfal doctor LIBRARY.so` names the oldest release that a library loads into.

`third_party/tfal` is a copy of the build rules of `tensorflow_addons_like` (Apache-2.0).
