"""Lets pip build a workspace: it runs `//:build_wheel` for the user's frameworks.

`frameworks` under [tool.tfal] in pyproject.toml lists those that the package can
be built for. The first is taken if the user has none.
"""

import gzip
import importlib.util
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

# pip reads requires-python only after the build.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"This package needs Python 3.11 or later, and {sys.executable} is older.")

_DISTRIBUTIONS = {"tensorflow": "tensorflow-cpu", "torch": "torch"}


def _import(path: str) -> ModuleType:
    """Imports a file of the toolkit, none of which is in a package."""
    file = Path(__file__).resolve().parents[2] / path
    spec = importlib.util.spec_from_file_location(f"_tfal_{file.stem}", file)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


_bootstrap = _import("third_party/bootstrap.py")


def _ask_users_python(expression: str) -> Any:
    # pip isolates a build through environment variables alone, and -E ignores them.
    code = f"import importlib.util, json, sys; print(json.dumps({expression}))"
    output = subprocess.check_output([sys.executable, "-E", "-P", "-c", code])
    return json.loads(output.splitlines()[-1])


def _user_has(framework: str) -> bool:
    spec = f"importlib.util.find_spec({framework!r})"
    return bool(_ask_users_python(f"getattr({spec}, 'origin', None)"))


def _frameworks() -> dict[str, str]:
    """The frameworks to build for, each with the version asked for or ""."""
    import tomllib  # Not above, where Python may yet be too old for it.

    settings = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8-sig"))
    supported = settings["tool"]["tfal"]["frameworks"]
    listed = os.environ.get("TFAL_FRAMEWORKS", "").replace(" ", "")
    if not listed:
        return dict.fromkeys(list(filter(_user_has, supported)) or supported[:1], "")
    entries = [entry.partition("==") for entry in listed.split(",") if entry != "none"]
    for name, _, _ in entries:
        if name not in _DISTRIBUTIONS:
            sys.exit(
                f"TFAL_FRAMEWORKS names {name!r}. It takes tensorflow, torch, both "
                "with a comma, or none. A name may be followed by ==VERSION."
            )
    return {name: version for name, _, version in entries if name in supported}


def get_requires_for_build_sdist(config_settings: Any = None) -> list[str]:
    return [_bootstrap.pin(name) for name in _bootstrap.WHEEL_TOOLS]


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    names = ("py-rattler", "nanobind", *_bootstrap.WHEEL_TOOLS)
    requirements = [_bootstrap.pin(name) for name in names]
    for framework, version in _frameworks().items():
        if version:
            requirements.append(f"{_DISTRIBUTIONS[framework]}=={version}")
        elif not _user_has(framework):
            requirements.append(_bootstrap.pin(_DISTRIBUTIONS[framework]))
    return requirements


def build_wheel(
    wheel_directory: str,
    config_settings: Any = None,
    metadata_directory: str | None = None,
) -> str:
    frameworks = _frameworks()
    for framework in frameworks:
        if not importlib.util.find_spec(framework) and not _user_has(framework):
            sys.exit(f"Install {framework}, or choose another in TFAL_FRAMEWORKS.")
    # One that this process can import was installed for the build alone.
    needed = [name for name in frameworks if importlib.util.find_spec(name)]
    users_path = _ask_users_python("sys.path")
    env = {
        **{k: v for k, v in os.environ.items() if k != "PYTHONPATH"},
        "TFAL_PYTHON": sys.executable,
        "TFAL_BUILD_PATH": ":".join(p for p in sys.path if p not in users_path),
        "TFAL_FRAMEWORKS": ",".join(frameworks) or "none",
    }
    try:
        bazel = _bootstrap.bazel_command()
    except _bootstrap.SetupError as error:
        sys.exit(f"Cannot set up Bazel: {error}")
    with tempfile.TemporaryDirectory(prefix="tfal-build-") as scratch:
        command = [
            *bazel,
            "--batch",
            f"--output_base={scratch}",
            "run",
            "--experimental_convenience_symlinks=ignore",
            "--define=for_this_machine=true",
            "//:build_wheel",
            "--",
            os.path.abspath(wheel_directory),
            *(f"--depend-on={name}" for name in needed),
        ]
        result = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        sys.exit("The Bazel build failed; the cause is shown above.")
    return Path(result.stdout.splitlines()[-1]).name


def _unignored_files(folder: Path) -> Iterator[Path]:
    ignored = (
        "__pycache__",
        "dist",
        ".git",
        "PKG-INFO",
        "user.bazelrc",
        ".tfal-python",
    )
    for path in folder.iterdir():
        if path.is_symlink() or path.name in ignored or path.name.endswith("_cache"):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not (path / "pyvenv.cfg").exists():
            yield from _unignored_files(path)


def _source_files() -> list[Path]:
    files = set(_unignored_files(Path()))
    if Path(".git").exists():
        command = ["git", "ls-files", "-z", "-c", "-o", "--exclude-standard"]
        files &= set(map(Path, subprocess.check_output(command, text=True).split("\0")))
    return sorted(files)


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    builder = _import("tools/rules/build_wheel.py")
    metadata, _ = builder.read_metadata("pyproject.toml")
    stem = builder.file_stem(metadata)
    # Which frameworks are required is known only when the wheel is built.
    metadata.dynamic_metadata = ["Requires-Dist", "Provides-Extra"]
    files = {str(path): path.read_bytes() for path in _source_files()}
    files["PKG-INFO"] = bytes(metadata.as_rfc822())
    path = Path(sdist_directory, f"{stem}.tar.gz")
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        gzip.GzipFile(path, "wb", mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as archive,
    ):
        for name, data in files.items():
            entry = tarfile.TarInfo(f"{stem}/{name}")
            entry.size = len(data)
            entry.mode = 0o755 if os.access(name, os.X_OK) else 0o644
            archive.addfile(entry, io.BytesIO(data))
    return path.name
