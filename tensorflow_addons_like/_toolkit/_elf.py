"""Reads what a Linux shared library needs and offers, without loading it."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile


@dataclasses.dataclass
class Library:
    """The symbols' names are mangled.

    `from_system` are the undefined ones that are bound to the C or C++ library.
    """

    needed: list[str] = dataclasses.field(default_factory=list)
    defined: set[str] = dataclasses.field(default_factory=set)
    undefined: set[str] = dataclasses.field(default_factory=set)
    from_system: set[str] = dataclasses.field(default_factory=set)


def _not_a_library(path: str | Path) -> ValueError:
    return ValueError(
        f"{path} is not a shared library for 64-bit Linux. One is built with "
        "g++ -shared -fPIC, without -c."
    )


@contextlib.contextmanager
def _opened(path: str | Path) -> Iterator[Any]:
    with open(path, "rb") as file:
        if file.read(4) != b"\x7fELF":
            raise _not_a_library(path)
        try:
            yield ELFFile(file)
        except (ELFError, OSError, OverflowError, UnicodeError, AssertionError):
            message = f"{path} is cut short or damaged. Build or copy it again."
            raise ValueError(message) from None


def machine(path: str | Path) -> str:
    """The kind of processor that a library or program is for."""
    with _opened(path) as elf:
        return str(elf["e_machine"])


def read(path: str | Path) -> Library:
    """Raises ValueError if the file is no shared library, or is damaged."""
    library = Library()
    with _opened(path) as elf:
        if elf["e_type"] != "ET_DYN" or elf.elfclass != 64:
            raise _not_a_library(path)
        for section in elf.iter_sections("SHT_DYNAMIC"):
            library.needed += [tag.needed for tag in section.iter_tags("DT_NEEDED")]
        system_versions = {
            version["vna_other"]
            for section in elf.iter_sections("SHT_GNU_verneed")
            for _, versions in section.iter_versions()
            for version in versions
            if version.name.startswith(("GLIBC", "CXXABI", "GCC"))
        }
        for section in elf.iter_sections("SHT_GNU_versym"):
            symbols = section.iter_symbols()
            library.from_system = {
                s.name for s in symbols if s["ndx"] in system_versions
            }
        for section in elf.iter_sections("SHT_DYNSYM"):
            for symbol in section.iter_symbols():
                if symbol["st_shndx"] != "SHN_UNDEF":
                    library.defined.add(symbol.name)
                elif symbol.name and symbol["st_info"]["bind"] != "STB_WEAK":
                    library.undefined.add(symbol.name)
    return library


def defined_among(path: str | Path, names: set[str]) -> set[str]:
    """Looks the names up, since reading all a framework's symbols takes seconds."""
    with _opened(path) as elf:
        for table in elf.iter_sections("SHT_GNU_HASH"):
            found = filter(None, map(table.get_symbol, names))
            return {one.name for one in found if one["st_shndx"] != "SHN_UNDEF"}
    return names & read(path).defined


def symbol_names(path: str | Path) -> str:
    """The names of all its symbols, as one text to search."""
    with _opened(path) as elf:
        return str(elf.get_section_by_name(".dynstr").data().decode(errors="replace"))
