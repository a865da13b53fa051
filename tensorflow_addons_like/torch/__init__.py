"""The PyTorch modules. Importing this package registers `torch.classes.tfal`."""

# First, since it explains a PyTorch that is missing or of another release.
from tensorflow_addons_like.torch import _library

_library.load("stack")
_library.load("ctc_classes")

from tensorflow_addons_like.torch._decoder import (  # noqa: E402
    CTCDecoder,
    CTCDecoderOutput,
    CTCNbestOutput,
)
from tensorflow_addons_like.torch._label_decoder import (  # noqa: E402
    CTCLabelDecoder,
    CTCLabelOutput,
)

__all__ = [
    "CTCDecoder",
    "CTCDecoderOutput",
    "CTCLabelDecoder",
    "CTCLabelOutput",
    "CTCNbestOutput",
]
