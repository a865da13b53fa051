"""Writes the archive of the C library into a folder, and prints its path."""

import argparse
import gzip
import io
import os
import tarfile
from pathlib import Path

from elftools.elf.elffile import ELFFile

from tensorflow_addons_like import __version__

_HERE = Path(__file__).parent
_ROOT = _HERE.parents[1]
_MACHINES = {"EM_X86_64": "x86_64", "EM_AARCH64": "aarch64"}

# Its paths start at its own folder, so the archive may be unpacked anywhere.
_PKG_CONFIG = f"""\
prefix=${{pcfiledir}}/../..
includedir=${{prefix}}/include
libdir=${{prefix}}/lib

Name: tfal
Description: The CTC decoder of tensorflow_addons_like
Version: {__version__}
Cflags: -I${{includedir}}
Libs: -L${{libdir}} -ltfal
"""


def write_archive(folder: Path) -> Path:
    """The same library always gives the same bytes."""
    library = (_HERE / "libtfal.so").read_bytes()
    # It may have been built for another processor than this one.
    machine = _MACHINES[ELFFile(io.BytesIO(library))["e_machine"]]
    stem = f"tfal-{__version__}-linux-{machine}"
    files = {
        "LICENSE": (_ROOT / "LICENSE").read_bytes(),
        "NOTICE": (_ROOT / "NOTICE").read_bytes(),
        "include/tfal/tfal.h": (_HERE / "include/tfal/tfal.h").read_bytes(),
        "lib/libtfal.so": library,
        "lib/pkgconfig/tfal.pc": _PKG_CONFIG.encode(),
    }
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, contents in files.items():
            member = tarfile.TarInfo(f"{stem}/{name}")
            member.size = len(contents)
            member.mode = 0o755 if name.endswith(".so") else 0o644
            archive.addfile(member, io.BytesIO(contents))
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{stem}.tar.gz"
    path.write_bytes(gzip.compress(packed.getvalue(), mtime=0))
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    start = os.environ.get("BUILD_WORKING_DIRECTORY", ".")
    print(write_archive(Path(start, parser.parse_args().folder)))
