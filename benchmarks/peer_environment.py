"""Installs the peers into a folder of their own, apart from the build's packages."""

import hashlib
import os
import pathlib
import subprocess
import sys
import tempfile

_REQUIREMENTS = pathlib.Path(__file__).with_name("peer_requirements.txt")


def activate() -> None:
    """Makes the peers importable, installing them the first time."""
    key = hashlib.sha256(_REQUIREMENTS.read_bytes() + sys.version.encode()).hexdigest()
    home = os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache"
    cache = pathlib.Path(os.environ.get("TFAL_CACHE") or pathlib.Path(home, "tfal"))
    folder = cache / f"peers-{key[:10]}"
    if not folder.exists():
        print("Installing the peers; KenLM compiles for minutes.", file=sys.stderr)
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            target = pathlib.Path(scratch, "packages")
            pip = [sys.executable, "-I", "-m", "pip", "install", "--no-deps"]
            subprocess.run(
                [*pip, "--target", target, "-r", _REQUIREMENTS],
                check=True,
                stdout=sys.stderr,
            )
            target.rename(folder)
    sys.path.append(str(folder))
