"""Loads transformers' models, with short errors and without their chatter."""

import contextlib
import importlib.util
from collections.abc import Iterator
from typing import Any


def require(purpose: str, extra: str, *packages: str) -> None:
    """Raises ImportError, with the line that installs what is missing."""
    if missing := [name for name in packages if not importlib.util.find_spec(name)]:
        raise ImportError(
            f"{purpose} needs the extra `{extra}`: pip install {' '.join(missing)}"
        )


def best_device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


@contextlib.contextmanager
def loading(name: str, kind: str) -> Iterator[Any]:
    """Gives transformers. A failure in the block is told as one to load `name`."""
    import transformers

    logging = transformers.utils.logging
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    # Its bar for reading weights would go into logs and pipes too.
    hook = logging.set_tqdm_hook(
        lambda make, args, options: make(*args, **{**options, "disable": True})
    )
    try:
        yield transformers
    except MemoryError:
        raise
    except Exception as error:  # Each file's reader has its own kinds.
        cause = str(error).strip().partition("\n")[0]
        failure = OSError if isinstance(error, OSError) else ValueError
        raise failure(f"{name}: cannot load it as {kind}: {cause}") from error
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
