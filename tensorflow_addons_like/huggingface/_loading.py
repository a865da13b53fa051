"""Loads transformers' models, with short errors and without their chatter."""

import contextlib
import importlib.util
from collections.abc import Iterator
from typing import Any


def require(purpose: str, extra: str, *packages: str) -> None:
    """Raises ImportError, with the line that installs what is missing."""
    if missing := [name for name in packages if not importlib.util.find_spec(name)]:
        names = " ".join(missing).replace("_", "-")
        raise ImportError(f"{purpose} needs the extra `{extra}`: pip install {names}")


def best_device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


@contextlib.contextmanager
def loading(name: str, kind: str) -> Iterator[Any]:
    """Gives transformers. A failure in the block is told as one to load `name`."""
    import transformers
    from huggingface_hub import errors as hub_errors

    if tuple(map(int, transformers.__version__.split(".")[:2])) < (4, 57):
        raise ImportError(
            f"loading {kind} needs transformers 4.57 or later, but "
            f"{transformers.__version__} is installed: pip install -U transformers"
        )
    logging = transformers.utils.logging
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    # Its bar for reading weights would go into logs and pipes too. Release 4 has
    # neither that bar nor the hook.
    set_hook = getattr(logging, "set_tqdm_hook", lambda hook: None)
    hook = set_hook(
        lambda make, args, options: make(*args, **{**options, "disable": True})
    )
    try:
        yield transformers
    except MemoryError:
        raise
    except Exception as error:  # Each file's reader has its own kinds.
        cause = str(error).strip().partition("\n")[0]
        # Release 4 takes a missing folder for a bad name on the hub.
        is_missing = isinstance(error, OSError | hub_errors.HFValidationError)
        failure = OSError if is_missing else ValueError
        raise failure(f"{name}: cannot load it as {kind}: {cause}") from error
    finally:
        logging.set_verbosity(verbosity)
        set_hook(hook)
