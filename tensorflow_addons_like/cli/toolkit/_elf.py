"""Reads what a 64-bit Linux shared library needs and offers, without loading it."""

import dataclasses
import mmap
import struct
from pathlib import Path

# Of the file: type, machine, offset of the section table, number of sections.
_HEADER = struct.Struct("<16xHH20xQ12xH2x")
# Of a section: type, offset, size, index of its string table.
_SECTION = struct.Struct("<4xI16xQQI20x")
# Of a symbol: name, binding and type, index of the section that defines it.
_SYMBOL = struct.Struct("<IBxH16x")
_DYNAMIC_ENTRY = struct.Struct("<qQ")

_ET_DYN, _SHT_DYNAMIC, _SHT_DYNSYM, _DT_NEEDED, _STB_WEAK = 3, 6, 11, 1, 2


@dataclasses.dataclass
class Library:
    """The symbols' names are mangled."""

    machine: int
    needed: list[str] = dataclasses.field(default_factory=list)
    defined: set[str] = dataclasses.field(default_factory=set)
    undefined: set[str] = dataclasses.field(default_factory=set)


def _parse(data: mmap.mmap) -> Library | None:
    kind, machine, table, count = _HEADER.unpack_from(data)
    if kind != _ET_DYN:
        return None
    library = Library(machine)
    sections = [
        _SECTION.unpack_from(data, table + _SECTION.size * i) for i in range(count)
    ]

    def string(section: int, offset: int) -> str:
        start = sections[section][1] + offset
        return data[start : data.find(b"\0", start)].decode(errors="replace")

    for kind, start, size, strings in sections:
        if kind == _SHT_DYNAMIC:
            for tag, value in _DYNAMIC_ENTRY.iter_unpack(data[start : start + size]):
                if tag == _DT_NEEDED:
                    library.needed.append(string(strings, value))
        elif kind == _SHT_DYNSYM:
            for name, info, section in _SYMBOL.iter_unpack(data[start : start + size]):
                if section:
                    library.defined.add(string(strings, name))
                elif name and info >> 4 != _STB_WEAK:
                    library.undefined.add(string(strings, name))
    return library


def read(path: str | Path) -> Library:
    """Raises ValueError if the file is no shared library, or is damaged."""
    with open(path, "rb") as file:
        library = None
        if file.read(6) == b"\x7fELF\x02\x01":
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                try:
                    library = _parse(data)
                except (struct.error, IndexError, OverflowError):
                    raise ValueError(
                        f"{path} is cut short or damaged. Build or copy it again."
                    ) from None
    if library is None:
        raise ValueError(
            f"{path} is not a shared library for 64-bit Linux. One is built with "
            "g++ -shared -fPIC, without -c."
        )
    return library
