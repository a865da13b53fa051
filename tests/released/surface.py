"""Describes the public surface, and compares it with a release's listing.

A surface maps each name (a function, a command, an op) to its members (arguments,
flags, attrs), and each member to its traits. A listing is a surface as text.
"""

import argparse
import ast
import contextlib
import importlib
import inspect
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

Members = dict[str, list[str]]
Surface = dict[str, Members]

PACKAGE = "tensorflow_addons_like"
# The one trait that a member may lose, and may not gain.
REQUIRED = "required"
_BASES = ("Layer", "Module", "OSError", "ValueError")
_SPECIAL_METHODS = ("__init__", "__call__", "__contains__", "__add__", "__eq__")


def by_position(traits: list[str]) -> str:
    """The key of an argument whose name is not promised."""
    return " ".join(["argument", *(x for x in traits if x.startswith("at "))])


def breaks(released: Surface, current: Surface) -> list[str]:
    """What would stop a program that was written against `released`."""
    found = []
    for name, members in released.items():
        if name not in current:
            found.append(f"{name} is gone")
            continue
        now = {
            by_position(traits) if by_position(traits) in members else member: traits
            for member, traits in current[name].items()
        }
        for member, traits in members.items():
            if member not in now:
                found.append(f"{name}: {member} is gone")
                continue
            lost = set(traits) - {REQUIRED} - set(now[member])
            if member != "returns" and "Any" in now[member]:
                lost.discard("Tensor")  # In a schema, it takes tensors too.
            found += [f"{name}: {member} lost '{trait}'" for trait in sorted(lost)]
        for member, traits in now.items():
            if REQUIRED in traits and REQUIRED not in members.get(member, []):
                found.append(f"{name}: {member} is newly required")
    return found


def to_text(surface: Surface) -> str:
    lines = []
    for name, members in surface.items():
        lines.append(name)
        lines += ["    " + " | ".join([key, *members[key]]) for key in members]
    return "\n".join(lines) + "\n"


def from_text(text: str) -> Surface:
    surface: Surface = {}
    for line in text.splitlines():
        if line.startswith(" "):
            member, *traits = line.strip().split(" | ")
            surface[next(reversed(surface))][member] = traits
        else:
            surface[line] = {}
    return surface


def listing(part: str) -> Surface:
    """The released surface of `part`."""
    return from_text(Path(__file__).with_name(f"{part}.txt").read_text("utf-8"))


def parameters(function: Callable[..., Any]) -> Members:
    members: Members = {}
    for position, (name, one) in enumerate(
        inspect.signature(function).parameters.items()
    ):
        if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            members["*" if one.kind == one.VAR_POSITIONAL else "**"] = []
        elif name != "self":
            members[name] = [
                *([] if one.kind == one.KEYWORD_ONLY else [f"at {position}"]),
                *([] if one.kind == one.POSITIONAL_ONLY else ["by name"]),
                REQUIRED if one.default is one.empty else f"default {one.default!r}",
            ]
    return members


def _class(name: str, cls: type) -> Iterator[tuple[str, Members]]:
    ours = [base for base in cls.__mro__ if base.__module__.startswith(PACKAGE)]
    members: Members = {
        f"is a {base.__name__}": []
        for base in cls.__mro__[:-1]
        if base not in ours and base.__name__ in _BASES
    }
    fields = getattr(cls, "_fields", ())
    if fields:  # One more would break a program that unpacks the tuple.
        members["tuple of " + ", ".join(fields)] = []
    yield name, members
    keys = {
        key for base in ours for key in [*vars(base), *inspect.get_annotations(base)]
    }
    for key in sorted(keys):
        if not key.startswith("_") or key in _SPECIAL_METHODS:
            value = getattr(cls, key, None)
            is_method = inspect.isfunction(value) or inspect.ismethod(value)
            yield f"{name}.{key}", parameters(value) if is_method else {}


def python(module_name: str) -> Surface:
    """The names in a module's `__all__`, with their signatures."""
    module = importlib.import_module(module_name)
    surface: Surface = {}
    for key in module.__all__:
        name, value = f"{module_name}.{key}", getattr(module, key)
        if inspect.ismodule(value):
            surface |= python(value.__name__)
        elif inspect.isclass(value):
            surface |= _class(name, value)
        else:
            surface[name] = parameters(value) if callable(value) else {}
    return surface


def _flags(parser: argparse.ArgumentParser) -> Members:
    members: Members = {}
    positionals = [one for one in parser._actions if not one.option_strings]
    for action in parser._actions:
        traits = [f"accepts {choice}" for choice in action.choices or ()]
        traits.append("no value" if action.nargs == 0 else "a value")
        if action.nargs in ("+", "*") or isinstance(action, argparse._AppendAction):
            traits.append("many")
        # The default of --threads is the machine's own.
        if action.nargs != 0 and action.default and action.dest != "threads":
            traits.append(f"default {action.default!r}")
        if action.required and action.nargs != "*":
            traits.append(REQUIRED)
        for flag in action.option_strings or [f"argument {positionals.index(action)}"]:
            members[flag] = traits
    return members


def command(*words: str) -> Surface:
    """The flags of `tfal WORDS` and of the commands under it."""
    main = importlib.import_module(f"{PACKAGE}.cli").main
    with (
        mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as show,
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.suppress(SystemExit),
    ):
        main([*words, "--help"])
    parser = show.call_args.args[0]
    surface = {" ".join(["tfal", *words]): _flags(parser)}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word in action.choices:
                surface |= command(*words, word)
    return surface


def rules(path: Path) -> Surface:
    """The public macros of a Starlark file, whose syntax is Python's."""
    surface, loaded = {}, {}
    for node in ast.parse(path.read_text("utf-8")).body:
        match node:
            case ast.Expr(ast.Call(ast.Name("load"), [ast.Constant(label), *_], names)):
                source = path.parents[1] / label.removeprefix("//").replace(":", "/")
                loaded |= {x.arg: (source, ast.literal_eval(x.value)) for x in names}
            case ast.Assign([ast.Name(name)], ast.Name(alias)) if alias in loaded:
                source, original = loaded[alias]
                macro = rules(source)[f"{source.name} {original}"]
                surface[f"{path.name} {name}"] = macro
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            function = eval(f"lambda {ast.unparse(node.args)}: None")
            surface[f"{path.name} {node.name}"] = parameters(function)
    return surface


def _attr(attr: Any) -> list[str]:
    def flat(value: Any) -> str:
        return " ".join(str(value).split())

    allowed = attr.allowed_values.list
    return [
        attr.type,
        f"default {flat(attr.default_value)}"
        if attr.HasField("default_value")
        else REQUIRED,
        f"minimum {attr.minimum}" if attr.has_minimum else "no minimum",
        *(f"accepts {value!r}" for value in [*allowed.type, *allowed.s]),
    ]


def tensorflow_ops() -> Surface:
    """The definitions of the ops in the shipped libraries."""
    registry = importlib.import_module("tensorflow.python.framework.op_def_registry")
    load = importlib.import_module(f"{PACKAGE}.tensorflow._library").load
    surface = {}
    for library in ("ctc_ops", "my_add_ops"):
        names = set(vars(load(library))) - {"Any"}  # That one is typing's.
        for op in filter(None, map(registry.get, sorted(names))):
            members = {f"attr {attr.name}": _attr(attr) for attr in op.attr}
            members["stateful" if op.is_stateful else "stateless"] = []
            for kind, args in (("input", op.input_arg), ("output", op.output_arg)):
                members[f"{len(args)} {kind}s"] = []
                for position, arg in enumerate(args):
                    members[f"{kind} {position}"] = [" ".join(str(arg).split())]
            surface[f"op {op.name} in {library}"] = members
    return surface


def torch_schemas() -> Surface:
    """The schemas of `torch.ops.tfal` and of the methods of `torch.classes.tfal`."""
    native = importlib.import_module("torch")._C
    surface = {}
    for schema in native._jit_get_custom_class_schemas():
        owner = str(schema.arguments[0].type)
        if ".tfal." in owner:
            surface[f"schema {owner.partition('.classes.')[2]}.{schema.name}"] = schema
    for schema in native._jit_get_all_schemas():
        if schema.name.startswith("tfal::"):
            surface[f"schema {schema.name}.{schema.overload_name or 'default'}"] = (
                schema
            )
    return {name: _schema(surface[name]) for name in sorted(surface)}


def _schema(schema: Any) -> Members:
    members = {
        argument.name: [
            f"at {position}",
            str(argument.type),
            f"default {argument.default_value!r}"
            if argument.has_default_value()
            else REQUIRED,
        ]
        for position, argument in enumerate(schema.arguments)
    }
    return members | {"returns": [", ".join(str(one.type) for one in schema.returns)]}


def _c_types(kind: str, declarations: list[str], *traits: str) -> Members:
    """A compiled program depends on their types and places, and not on names."""
    return {
        f"{kind} {position}": [
            " ".join(re.sub(r"\w+(\[.*)?$", r"\1", x).split()),
            *traits,
        ]
        for position, x in enumerate(map(str.strip, declarations))
        if x not in ("", "void")
    }


def c_header(text: str) -> Surface:
    """The types, constants and functions that a header declares."""
    text = re.sub(r"//.*|#.*", "", text)
    surface: Surface = {}
    for base, name in re.findall(r"typedef ([\w ]+) (\w+);", text):
        surface[f"c {name}"] = {"is": [base]}
    for name, value in re.findall(r"(TFAL_\w+) = (\d+)", text):
        surface[f"c {name}"] = {"is": [value]}
    for fields, name in re.findall(r"typedef struct \w+ \{([^}]*)\} (\w+);", text):
        # The caller allocates an error, so that cannot grow.
        fixed = [REQUIRED] * (name == "tfal_error")
        surface[f"c {name}"] = _c_types("field", fields.split(";"), *fixed)
    for returns, name, given in re.findall(r"(\w[\w *]*) (tfal_\w+)\(([^)]*)\);", text):
        members = _c_types("parameter", given.split(","), REQUIRED)
        surface[f"c {name}"] = members | {"returns": [returns]}
    return surface


def current(part: str) -> Surface:
    """Today's surface of "c", "numpy", "onnx", "tensorflow" or "torch"."""
    if part == "c":
        return c_header(Path(PACKAGE, "c/include/tfal/tfal.h").read_text("utf-8"))
    if part == "numpy":
        package = Path(str(importlib.import_module(PACKAGE).__file__)).parent
        return (
            python(PACKAGE)
            | python(f"{PACKAGE}.ctc")
            | python(f"{PACKAGE}.ctc.io")
            | python(f"{PACKAGE}.compat.pyctcdecode")
            | python(f"{PACKAGE}.huggingface")
            | command()
            | rules(package / "build_defs.bzl")
            | rules(package.parent / "third_party/workspace.bzl")
        )
    names = python(f"{PACKAGE}.{part}")
    stored = {"tensorflow": tensorflow_ops, "torch": torch_schemas}
    return names | (stored[part]() if part in stored else {})
