# %{name}

A native extension for %{Framework}. Its source is `%{name}/%{name}.cc`, and
`%{name}/%{name}_test.py` shows it in use.

```sh
./bazelw test //...                   # build and test
./bazelw run //:build_wheel -- dist   # write a wheel into dist/
pip install .                         # build and install
```

`./bazelw` needs Linux, `python3` and `g++`. It sets up Bazel in `~/.cache/tfal`, once, and uses the
%{Framework} of your Python. To use another Python, set `TFAL_PYTHON` to its absolute path.

The library loads only in the release of %{Framework} that it was built for. If it does not load,
`tfal doctor LIBRARY.so` says why.

`third_party/tfal` is a copy of the build rules of `tensorflow_addons_like` (Apache-2.0).
