"""An author's portable wheel, in the oldest and newest release, with no compiler."""

import re
import shutil

import pytest
from conftest import CHECKOUT, Shell

RELEASES = {
    "tensorflow": ["tensorflow==2.16.2", "tensorflow-cpu==2.22.0 numpy==2.4.6"],
    "torch": ["torch==2.10.0", "torch==2.14.1"],
}
KINDS = {"tensorflow": "tf-op --portable", "torch": "torch-op"}


@pytest.fixture(scope="module")
def built(with_extras):
    """For each framework, a folder with the example's wheel and the template's."""
    page = (CHECKOUT / "examples/edit_distance/README.md").read_text()
    script = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)[0]
    for framework, kind in KINDS.items():
        folder = with_extras.folder / f"{framework}-wheels"
        folder.mkdir()
        own = script.replace("tf-op --portable", kind).replace("tensorflow", framework)
        own = own.replace("$(mktemp -d)", str(folder))
        cuda = "--config=cuda" if framework == "torch" and shutil.which("nvcc") else ""
        with_extras(f"""
            cd "$CHECKOUT"; {own}
            ./bazelw clean --expunge; cd ..
            tfal new {kind} twice; cd twice
            ./bazelw run {cuda} //:build_wheel -- dist
            ./bazelw clean --expunge
        """)
    return with_extras.folder


@pytest.mark.parametrize(
    ("framework", "release"), [(f, one) for f in RELEASES for one in RELEASES[f]]
)
def test_passes_its_tests(built, tmp_path, framework, release):
    folder = built / f"{framework}-wheels"
    with Shell(tmp_path) as shell:
        shell(f'cp {folder}/*/*/*_test.py .; ln -s "$(command -v bash)" env/bin')
        shell.env["PATH"] = f"{tmp_path}/env/bin"
        shell("command -v cc gcc g++ c++", fails=True)
        output = shell(f"""
            pip install --only-binary :all: pytest {release}
            pip install --no-index {folder}/*/dist/*-manylinux_2_28_x86_64.whl
            python -m pytest -q levenshtein_test.py twice_test.py
        """)
        assert "Successfully installed levenshtein-0.1.0 twice-0.1.0\n" in output
