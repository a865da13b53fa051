"""`tfal new`: writes a standalone workspace for an op or a class."""

import argparse
import keyword
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from tensorflow_addons_like import _loader
from tensorflow_addons_like._toolkit import RULES

_TEMPLATES = Path(__file__).parent / "templates"
_TOOLKIT_COPY = "third_party/tfal"
_FRAMEWORKS = {"tf-op": "tensorflow", "torch-op": "torch", "torch-class": "torch"}
_MAX_NAME_LENGTH = 64

# A package of one of these names would hide a module that the workspace imports,
# or clash with its files or with PyTorch's own classes.
_TAKEN_NAMES = """
    absl astunparse certifi filelock flatbuffers fsspec functorch gast google grpc h5py
    idna iniconfig jinja2 keras markupsafe ml_dtypes mpmath nanobind networkx np numpy
    opt_einsum optree packaging pip pluggy py pygments pytest rattler requests rich
    setuptools six sympy tensorflow tensorflow_addons_like termcolor tf tfal torch
    torchgen tqdm typing_extensions urllib3 wheel wrapt
    backports charset_normalizer elftools isal pyproject_metadata xopen yaml zlib_ng
    bazelw build_wheel build_wheel_manifest dist external third_party tools
    aten c10d cuda load_library loaded_libraries name prim profiler quantized
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=_FRAMEWORKS, help="what to write")
    parser.add_argument(
        "name",
        metavar="NAME",
        help="the name of the new folder and of its Python package, such as zero_out",
    )
    parser.add_argument(
        "--portable",
        action="store_true",
        help="write a tf-op whose wheel fits every release, as a torch-op's does",
    )


def _camel_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        raise ValueError(
            f"{name!r} is not a valid name. Start with a letter, and use lower-case "
            "letters, digits and single underscores between them, as in zero_out."
        )
    if len(name) > _MAX_NAME_LENGTH:
        raise ValueError(f"a name has at most {_MAX_NAME_LENGTH} characters.")
    if keyword.iskeyword(name) or keyword.iskeyword(_camel_case(name)):
        raise ValueError(f"{name!r} gives a Python keyword. Choose another name.")
    if name in sys.stdlib_module_names or name in _TAKEN_NAMES.split():
        raise ValueError(
            f"{name!r} is taken by a module or file that the workspace needs. "
            f"Choose another name, such as my_{name}."
        )


def _files_under(folder: Path) -> Iterator[tuple[str, str]]:
    for path in folder.rglob("*"):
        relative = path.relative_to(folder)
        if path.is_file() and "__pycache__" not in relative.parts:
            yield str(relative), path.read_text(encoding="utf-8")


def _template_folders(kind: str, portable: bool) -> list[str]:
    """A file of a later folder replaces that of an earlier one."""
    if kind == "torch-op":
        return ["common", "portable", kind]
    if not portable:
        return ["common", kind]
    if kind == "torch-class":
        raise ValueError(
            "a TorchScript class cannot be portable, since PyTorch's stable ABI has no "
            "classes. Write a torch-op."
        )
    return ["common", "portable", kind, "tf-op-portable"]


def _workspace(kind: str, name: str, portable: bool) -> dict[str, str]:
    """The text of each file, by its path."""
    toolkit = dict(_files_under(RULES))
    toolkit["WORKSPACE"] = 'workspace(name = "tfal")\n'
    toolkit["tensorflow_addons_like/BUILD"] = 'exports_files(["_loader.py"])\n'
    launcher = toolkit.pop("bazelw").replace(
        'third_party/bootstrap.py" bazel',
        f'{_TOOLKIT_COPY}/third_party/bootstrap.py" workspace {_FRAMEWORKS[kind]}',
    )
    files = {
        ".bazelversion": toolkit.pop(".bazelversion"),
        "MODULE.bazel": toolkit.pop("MODULE.bazel"),
        "bazelw": launcher,
        ".tfal-python": f"{sys.executable}\n",
        f"{name}/_loader.py": toolkit["tensorflow_addons_like/_loader.py"],
        **{f"{_TOOLKIT_COPY}/{path}": text for path, text in toolkit.items()},
    }
    values = {
        "name": name,
        "Name": _camel_case(name),
        "framework": _FRAMEWORKS[kind],
        "Framework": _loader.TITLES[_FRAMEWORKS[kind]],
    }
    for folder in _template_folders(kind, portable):
        for path, text in _files_under(_TEMPLATES / folder):
            path = path.removesuffix(".tpl").replace("NAME", name)
            files[path] = re.sub(r"%\{(\w+)\}", lambda match: values[match[1]], text)
    return files


def run(args: argparse.Namespace) -> int:
    _check_name(args.name)
    files = _workspace(args.kind, args.name, args.portable)
    root = Path(args.name)
    try:
        root.mkdir()
    except FileExistsError:
        raise FileExistsError(
            f"{root.absolute()} exists, and is left as it is. Choose another name."
        ) from None
    try:
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8")
        (root / "bazelw").chmod(0o755)
    except BaseException:
        shutil.rmtree(root, ignore_errors=True)
        raise
    for parent in root.absolute().parents:
        if (parent / "WORKSPACE").is_file():
            print(
                f"tfal: warning: {parent} is a Bazel workspace too. Move {root} out "
                "of it, or list it in that workspace's .bazelignore.",
                file=sys.stderr,
            )
    print(
        f"Wrote {root.absolute()}. Next:\n"
        f"  cd {root}\n"
        "  ./bazelw test //...\n"
        "  ./bazelw run //:build_wheel -- dist"
    )
    return 0
