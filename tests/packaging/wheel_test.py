"""The wheel that //:build_wheel writes. tests/install installs it for real."""

import base64
import csv
import email.utils
import hashlib
import importlib.metadata
import json
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging import metadata, tags, utils
from packaging.requirements import Requirement


def build(folder):
    command = ["./build_wheel", "build_wheel_manifest.json", folder]
    subprocess.run(command, check=True)
    (path,) = folder.iterdir()
    return path


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build(tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def unpacked(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


def info(unpacked, name):
    return next(unpacked.glob(f"*.dist-info/{name}")).read_text()


def built_frameworks(unpacked):
    libraries = {"tensorflow": "_my_add_ops.so", "torch": "_stack.so"}
    return [name for name, file in libraries.items() if any(unpacked.rglob(file))]


def run_python(unpacked, code):
    code = f"import sys; sys.path.insert(0, {str(unpacked)!r}); {code}"
    command = [sys.executable, "-I", "-B", "-c", code]
    return subprocess.run(command, capture_output=True, text=True)


def test_tag_names_this_python_and_platform(wheel, unpacked):
    (tag,) = utils.parse_wheel_filename(wheel.name)[3]
    assert tag in set(tags.cpython_tags())
    assert tag.abi.startswith("cp")
    assert f"Tag: {tag}\n" in info(unpacked, "WHEEL")


def test_frameworks_are_extras_at_the_built_release(unpacked):
    parsed = metadata.Metadata.from_email(info(unpacked, "METADATA"), validate=True)
    always = {r.name for r in parsed.requires_dist if not r.marker}
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    assert always == {Requirement(one).name for one in project["dependencies"]}
    extras = {*project["optional-dependencies"], *built_frameworks(unpacked)}
    assert set(parsed.provides_extra) == extras
    for extra in built_frameworks(unpacked):
        (needed,) = (
            r
            for r in parsed.requires_dist
            if r.marker and r.marker.evaluate({"extra": extra})
        )
        assert importlib.metadata.version(needed.name) in needed.specifier
        assert "2.0.0" not in needed.specifier


def test_record_lists_every_file(unpacked):
    rows = list(csv.reader(info(unpacked, "RECORD").splitlines()))
    files = {path for path in unpacked.rglob("*") if path.is_file()}
    assert {unpacked / row[0] for row in rows} == files
    for name, digest, size in rows[:-1]:
        data = (unpacked / name).read_bytes()
        expected = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode()
        assert (digest, int(size)) == (f"sha256={expected.rstrip('=')}", len(data))


def test_holds_only_the_package(unpacked):
    folders = sorted(path.name.partition("-")[0] for path in unpacked.iterdir())
    assert folders == ["tensorflow_addons_like"] * 2
    assert not list(unpacked.rglob("*_test.py"))
    assert [path.name for path in unpacked.rglob("lib*.so*")] == ["libtfal.so"]


def test_holds_the_decoder_for_each_framework(unpacked):
    libraries = {"tensorflow": "_ctc_ops.so", "torch": "_ctc_classes.so"}
    held = [name for name, file in libraries.items() if any(unpacked.rglob(file))]
    assert held == built_frameworks(unpacked)


def test_libraries_export_nothing_of_the_core(unpacked):
    libraries = list(unpacked.rglob("*.so"))
    assert libraries
    for library in libraries:
        symbols = subprocess.check_output(["nm", "-DC", library], text=True)
        assert "tfal::" not in symbols, library


def test_package_imports_no_framework(wheel, unpacked):
    result = run_python(
        unpacked,
        "import tensorflow_addons_like as p, tensorflow_addons_like.ctc; "
        "print(p.__version__, {'tensorflow', 'torch'} & set(sys.modules))",
    )
    assert result.stdout == f"{wheel.name.split('-')[1]} set()\n", result.stderr


def test_the_command_decodes(unpacked):
    target = info(unpacked, "entry_points.txt").split("tfal = ")[1].strip()
    result = run_python(
        unpacked,
        "import pkgutil; sys.argv += ['decode', 'examples/sample/emissions.npz', "
        "'--labels', 'examples/sample/labels.json']; "
        f"sys.exit(pkgutil.resolve_name({target!r})())",
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("ferry-01\tTHE MORNING FERRY LEAVES THE HARBOR")


def test_unknown_library_lists_the_known(unpacked):
    result = run_python(
        unpacked, "import tensorflow_addons_like as p; p.library_path('x')"
    )
    assert "no library named 'x'. This installation has: " in result.stderr
    assert "native" in result.stderr


def test_is_reproducible(wheel, tmp_path):
    assert build(tmp_path).read_bytes() == wheel.read_bytes()


def build_project(folder, table):
    """Runs the builder on a package that has only a pyproject.toml."""
    (folder / "pyproject.toml").write_text(f"\ufeff[project]\r\n{table}\r\n")
    manifest = {"pyproject": "pyproject.toml", "contents": [], "releases": []}
    manifest["manylinux"] = None
    (folder / "manifest.json").write_text(json.dumps(manifest))
    command = [os.path.abspath("build_wheel"), "manifest.json", "."]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_metadata_from_a_windows_file_with_a_long_description(tmp_path):
    build_project(tmp_path, 'name="a-b"\nversion="1rc2"\ndescription="""x\n\ny"""')
    with zipfile.ZipFile(tmp_path / "a_b-1rc2-py3-none-any.whl") as archive:
        text = archive.read("a_b-1rc2.dist-info/METADATA")
    assert metadata.Metadata.from_email(text, validate=True).summary == "x y"


def test_people_urls_in_extras_and_licence_globs(tmp_path):
    for name in ("LICENSE.a", "LICENSE.b"):
        (tmp_path / name).write_text(name)
    (tmp_path / "README").write_text("\ufeffCafé")
    table = """
        name = "a"
        version = "1-beta"
        readme = "README"
        authors = [{name = "Å, B", email = "a@example.org"}, {email = "c@example.org"}]
        maintainers = [{name = "D"}]
        license-files = ["LICENSE.*"]
        optional-dependencies.x = ["b @ https://example.org/b.whl;v=1"]
        entry-points.plugins.a = "a:main"
    """
    assert build_project(tmp_path, table).stderr == ""
    with zipfile.ZipFile(tmp_path / "a-1b0-py3-none-any.whl") as archive:
        archive.extractall(tmp_path / "site")
    site = tmp_path / "site"
    parsed = metadata.Metadata.from_email(info(site, "METADATA"), validate=True)
    authors = email.utils.getaddresses([parsed.author_email])
    assert authors == [("Å, B", "a@example.org"), ("", "c@example.org")]
    assert (parsed.maintainer, parsed.description) == ("D", "Café")
    assert parsed.license_files == ["LICENSE.a", "LICENSE.b"]
    assert info(site, "licenses/LICENSE.b") == "LICENSE.b"
    assert info(site, "entry_points.txt") == "[plugins]\na = a:main\n"
    (extra,) = parsed.requires_dist
    assert extra.url == "https://example.org/b.whl;v=1"
    assert str(extra.marker) == 'extra == "x"'


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('name="a"', "project.version"),
        ('name="a"\nversion="one"', "project.version"),
        ('name="a"\ndynamic=["version"]', "dynamic, which is not supported"),
        ('name="a"\nversion="1"\nauthor="b"', "author"),
        ("name=", "line 2"),
    ],
)
def test_refuses_metadata_that_it_cannot_state(tmp_path, table, message):
    result = build_project(tmp_path, table)
    assert result.returncode == 1
    assert result.stderr.startswith("pyproject.toml: ")
    assert message in result.stderr
    assert not list(tmp_path.glob("*.whl"))
