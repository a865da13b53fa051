"""Writes the wheel of a `wheel_builder` target into a folder, and prints its path."""

import argparse
import json
import os
import re
import runpy
import sys
import sysconfig
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from pyproject_metadata import ConfigurationError, StandardMetadata
from wheel.wheelfile import WheelFile

_README_TYPES = {".md": "text/markdown", ".rst": "text/x-rst"}


def read_metadata(path: str) -> tuple[StandardMetadata, dict[str, Any]]:
    """A pyproject.toml's [project] and [tool.tfal]. Exits if a wheel cannot say it."""
    try:
        settings = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        project = settings.get("project", {})
        if project.get("dynamic"):
            raise ValueError("[project] has dynamic, which is not supported.")
        if isinstance(summary := project.get("description"), str):
            project["description"] = " ".join(summary.split())
        if isinstance(readme := project.get("readme"), str):
            project["readme"] = {
                "text": Path(readme).read_text(encoding="utf-8-sig") or "\n",
                "content-type": _README_TYPES.get(Path(readme).suffix, "text/plain"),
            }
        metadata = StandardMetadata.from_pyproject(settings, allow_extra_keys=False)
    except (ValueError, ConfigurationError) as error:
        sys.exit(f"{path}: {error}")
    for key in ("authors", "maintainers"):  # Or an email alone is named "Unknown".
        people = [
            (one.get("name", ""), one.get("email")) for one in project.get(key, [])
        ]
        setattr(metadata, key, people)
    return metadata, settings.get("tool", {}).get("tfal", {})


def file_stem(metadata: StandardMetadata) -> str:
    """NAME-VERSION, as the names of distribution files spell it."""
    return f"{metadata.canonical_name.replace('-', '_')}-{metadata.version}"


def _sibling(path: str) -> dict[str, Any]:
    """Another file of the toolkit, which is no package."""
    return runpy.run_path(str(Path(__file__).parents[2] / path))


def _frameworks(manifest: dict[str, Any]) -> dict[str, tuple[Requirement, bool]]:
    """For each: the releases that the libraries fit, and whether that is a floor."""
    loader = _sibling("tensorflow_addons_like/_loader.py")
    libraries = [name for name in manifest["contents"] if name.endswith(".so")]
    found = {}
    for path in sorted(manifest["releases"]):
        release = json.loads(Path(path).read_text())
        found[release["framework"]] = (Requirement(release["requirement"]), False)
    stamps = {path: stamp for path in libraries if (stamp := loader["built_for"](path))}
    tied = {
        p: name
        for p, (name, built) in stamps.items()
        if not loader["is_portable"](built)
    }
    if tied and manifest["manylinux"]:
        sys.exit(
            f"{min(tied)} fits one release of its framework, so the wheel cannot be "
            "portable."
        )
    for name, built in stamps.values():
        if name not in tied.values():
            found[name] = (Requirement(name + built), True)
    return found


def _tag(files: dict[str, bytes], platform: str, python: str | None) -> str:
    libraries = [data for name, data in files.items() if name.endswith(".so")]
    if not libraries:
        return "py3-none-any"
    # An op or class library is tied to its framework, but to no release of Python.
    if not any(b"\0PyInit_" in data for data in libraries):
        return f"py3-none-{platform}"
    own = f"cp{sys.version_info.major}{sys.version_info.minor}"
    return f"{python or f'{own}-{own}{sys.abiflags}'}-{platform}"


def _entry_points(metadata: StandardMetadata) -> str:
    scripts = {"console_scripts": metadata.scripts, "gui_scripts": metadata.gui_scripts}
    return "".join(
        f"[{group}]\n" + "".join(f"{key} = {value}\n" for key, value in entries.items())
        for group, entries in (scripts | metadata.entrypoints).items()
        if entries
    )


def _write_archive(path: Path, files: dict[str, bytes], checkers: str | None) -> None:
    os.environ.setdefault("SOURCE_DATE_EPOCH", "0")  # A fixed date keeps builds equal.
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        unfinished = Path(scratch, path.name)
        with WheelFile(unfinished, "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        if checkers:
            _sibling("tools/rules/check_wheel.py")["check"](unfinished, checkers)
        unfinished.replace(path)


def _build(
    manifest: dict[str, Any], folder: Path, needed: list[str], python: str | None
) -> Path:
    metadata, settings = read_metadata(manifest["pyproject"])
    as_extras = settings.get("frameworks-are-extras", False)
    for name, (requirement, is_floor) in _frameworks(manifest).items():
        # A floor is only an extra, since a framework is published under several names.
        if as_extras or is_floor:
            metadata.optional_dependencies[name] = [requirement]
        if not (as_extras or is_floor) or name in needed:
            metadata.dependencies.append(requirement)

    target = {"platform": re.sub(r"[-.]", "_", sysconfig.get_platform())}
    if manifest["manylinux"]:
        target = json.loads(Path(manifest["manylinux"]).read_text())
    files = {name: Path(name).read_bytes() for name in sorted(manifest["contents"])}
    tag = _tag(files, target["platform"], python)
    info = f"{file_stem(metadata)}.dist-info"
    files[f"{info}/METADATA"] = bytes(metadata.as_rfc822())
    files[f"{info}/WHEEL"] = (
        "Wheel-Version: 1.0\nGenerator: tfal\n"
        f"Root-Is-Purelib: {str(tag.endswith('any')).lower()}\nTag: {tag}\n"
    ).encode()
    if entry_points := _entry_points(metadata):
        files[f"{info}/entry_points.txt"] = entry_points.encode()
    for licence in sorted(metadata.license_files or []):
        files[f"{info}/licenses/{licence}"] = licence.read_bytes()

    path = folder / f"{file_stem(metadata)}-{tag}.whl"
    _write_archive(path, files, target.get("checkers"))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(prog="build_wheel", description=__doc__)
    parser.add_argument("manifest", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("folder", metavar="DIR", help="where to write the wheel")
    parser.add_argument(
        "--depend-on",
        action="append",
        default=[],
        choices=["tensorflow", "torch"],
        help="make this framework a dependency of the wheel, not only an extra",
    )
    parser.add_argument("--python-tag", help="for a build on another Python's headers")
    args = parser.parse_args()
    folder = Path(os.environ.get("BUILD_WORKING_DIRECTORY", "."), args.folder)
    try:
        manifest = json.loads(args.manifest.read_text())
        print(_build(manifest, folder, args.depend_on, args.python_tag))
    except (OSError, UnicodeError) as error:
        sys.exit(f"build_wheel: {error}")


if __name__ == "__main__":
    main()
