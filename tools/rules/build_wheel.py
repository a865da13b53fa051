"""Writes the wheel of a `wheel_builder` target into a folder, and prints its path."""

import argparse
import base64
import csv
import hashlib
import io
import json
import os
import re
import sys
import sysconfig
import tomllib
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

# The keys of [project] that reach the metadata, with the one form taken for each.
_PROJECT_KEYS = {
    **dict.fromkeys(("name", "version", "description", "readme"), (str, "a string")),
    **dict.fromkeys(("license", "requires-python"), (str, "a string")),
    **dict.fromkeys(("authors", "classifiers", "dependencies"), (list, "a list")),
    **dict.fromkeys(("keywords", "license-files"), (list, "a list")),
    **dict.fromkeys(("optional-dependencies", "scripts", "urls"), (dict, "a table")),
}
_NORMAL_VERSION = r"\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[a-z\d.]+)?"


def _check_project(project: dict[str, Any]) -> None:
    for key, value in project.items():
        if key not in _PROJECT_KEYS:
            raise ValueError(
                f"[project] has {key}, which is not supported. It takes "
                f"{', '.join(sorted(_PROJECT_KEYS))}."
            )
        kind, spelled = _PROJECT_KEYS[key]
        if not isinstance(value, kind):
            raise ValueError(f"{key} in [project] must be {spelled}.")
    for key in ("name", "version"):
        if key not in project:
            raise ValueError(f"[project] has no {key}.")
    if not re.fullmatch(_NORMAL_VERSION, project["version"]):
        raise ValueError("write the version in its normal form, as in 1.2 or 1.2rc1.")


def read_settings(path: str) -> dict[str, Any]:
    """Reads a pyproject.toml. Exits if a wheel could not state its [project] table."""
    try:
        settings = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        _check_project(settings.get("project", {}))
    except ValueError as error:
        sys.exit(f"{path}: {error}")
    return settings


def file_stem(project: dict[str, Any]) -> str:
    """NAME-VERSION, as the names of distribution files spell it."""
    return f"{re.sub(r'[-_.]+', '_', project['name']).lower()}-{project['version']}"


def _with_extra(requirement: str, extra: str) -> str:
    package, _, marker = requirement.partition(";")
    condition = f"({marker.strip()}) and " if marker else ""
    return f'{package.strip()}; {condition}extra == "{extra}"'


def metadata(project: dict[str, Any], more: Iterable[tuple[str, str]] = ()) -> str:
    """Core metadata from a [project] table, whose files are in the current folder."""
    fields = [
        ("Metadata-Version", "2.4"),
        ("Name", project["name"]),
        ("Version", project["version"]),
        ("Summary", project.get("description")),
        ("Keywords", ",".join(project.get("keywords", []))),
        ("License-Expression", project.get("license")),
        ("Requires-Python", project.get("requires-python")),
        *(("License-File", name) for name in project.get("license-files", [])),
        *(("Classifier", name) for name in project.get("classifiers", [])),
        *(("Project-URL", ", ".join(url)) for url in project.get("urls", {}).items()),
        *(("Requires-Dist", name) for name in project.get("dependencies", [])),
        *more,
    ]
    for author in project.get("authors", []):
        if "email" in author:
            address = f"{author.get('name', '')} <{author['email']}>"
            fields.append(("Author-email", address.strip()))
        else:
            fields.append(("Author", author["name"]))
    for extra, requirements in project.get("optional-dependencies", {}).items():
        fields.append(("Provides-Extra", extra))
        fields += [("Requires-Dist", _with_extra(name, extra)) for name in requirements]
    description = ""
    if readme := project.get("readme"):
        kind = {".md": "markdown", ".rst": "x-rst"}.get(Path(readme).suffix, "plain")
        fields.append(("Description-Content-Type", f"text/{kind}"))
        description = Path(readme).read_text(encoding="utf-8-sig")
    # A line break would end the field.
    header = "".join(
        f"{name}: {' '.join(value.split())}\n" for name, value in fields if value
    )
    return f"{header}\n{description}"


def _add_frameworks(
    project: dict[str, Any], releases: Iterable[str], as_extras: bool, needed: list[str]
) -> None:
    """Requires the releases that the libraries can be loaded into."""
    for path in sorted(releases):
        release = json.loads(Path(path).read_text())
        framework, requirement = release["framework"], release["requirement"]
        if as_extras:
            project.setdefault("optional-dependencies", {})[framework] = [requirement]
        if not as_extras or framework in needed:
            project.setdefault("dependencies", []).append(requirement)


def _tag(files: dict[str, bytes]) -> str:
    libraries = [data for name, data in files.items() if name.endswith(".so")]
    if not libraries:
        return "py3-none-any"
    platform = re.sub(r"[-.]", "_", sysconfig.get_platform())
    # An op or class library is tied to its framework, but to no release of Python.
    if not any(b"\0PyInit_" in data for data in libraries):
        return f"py3-none-{platform}"
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    return f"{python}-{python}{sys.abiflags}-{platform}"


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=")
        rows.writerow([name, f"sha256={digest.decode()}", len(data)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()


def _write_archive(path: Path, files: dict[str, bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{os.getpid()}.tmp")
    try:
        with zipfile.ZipFile(unfinished, "w") as archive:
            for name, data in files.items():
                entry = zipfile.ZipInfo(name)  # Its fixed date keeps builds equal.
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _build(manifest: dict[str, Any], folder: Path, needed: list[str]) -> Path:
    settings = read_settings(manifest["pyproject"])
    project = settings["project"]
    as_extras = settings.get("tool", {}).get("tfal", {}).get("frameworks-are-extras")
    _add_frameworks(project, manifest["releases"], as_extras, needed)

    files = {name: Path(name).read_bytes() for name in sorted(manifest["contents"])}
    tag = _tag(files)
    info = f"{file_stem(project)}.dist-info"
    files[f"{info}/METADATA"] = metadata(project).encode()
    files[f"{info}/WHEEL"] = (
        "Wheel-Version: 1.0\nGenerator: tfal\n"
        f"Root-Is-Purelib: {str(tag.endswith('any')).lower()}\nTag: {tag}\n"
    ).encode()
    if scripts := project.get("scripts"):
        lines = "".join(f"{name} = {target}\n" for name, target in scripts.items())
        files[f"{info}/entry_points.txt"] = f"[console_scripts]\n{lines}".encode()
    for name in project.get("license-files", []):
        files[f"{info}/licenses/{name}"] = Path(name).read_bytes()
    files[f"{info}/RECORD"] = _record(files, f"{info}/RECORD")

    path = folder / f"{file_stem(project)}-{tag}.whl"
    _write_archive(path, files)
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
    args = parser.parse_args()
    folder = Path(os.environ.get("BUILD_WORKING_DIRECTORY", "."), args.folder)
    try:
        print(_build(json.loads(args.manifest.read_text()), folder, args.depend_on))
    except (OSError, UnicodeError) as error:
        sys.exit(f"build_wheel: {error}")


if __name__ == "__main__":
    main()
