"""What the tests of `tfal doctor` share."""

import contextlib
import io
from pathlib import Path

from tensorflow_addons_like import _loader, cli, library_path


def doctor(*arguments, status):
    """The command's output, on both streams."""
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        actual = cli.main(["doctor", *map(str, arguments)])
    assert actual == status, output.getvalue()
    return output.getvalue()


def assert_diagnosis(path, cause, cure):
    """The library fails, for this one cause."""
    output = doctor(Path("tests/doctor", path), status=1)
    assert output.count("Cause:") == 1, output
    assert cause in output.partition("Cause:")[2].partition("Cure:")[0], output
    assert cure in output.partition("Cure:")[2], output


def stamped_for_version_1(name, folder):
    """A copy of a shipped library that claims major version 1; and that version."""
    framework, version = _loader.built_for(library_path(name))
    other = "1" + version[1:]
    contents = Path(library_path(name)).read_bytes()
    path = folder / "other_release.so"
    path.write_bytes(
        contents.replace(
            f"for {framework} {version}".encode(), f"for {framework} {other}".encode()
        )
    )
    return path, other
