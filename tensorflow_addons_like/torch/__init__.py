"""The PyTorch modules.

Importing this package registers `torch.ops.tfal.ctc_decode`. In a build from source it
also registers `torch.classes.tfal`, for TorchScript.
"""

from tensorflow_addons_like import _adapters, _loader

# First, since it explains a PyTorch that is missing or too old.
_loader.load_torch_library(_adapters.adapter_path("torch_ctc_ops", "torch"))

from tensorflow_addons_like.torch._decoder import (  # noqa: E402
    CTCDecoder,
    CTCDecoderOutput,
    CTCNbestOutput,
)
from tensorflow_addons_like.torch._label_decoder import (  # noqa: E402
    CTCLabelDecoder,
    CTCLabelOutput,
)
from tensorflow_addons_like.torch._padded import PaddedList  # noqa: E402

__all__ = [
    "CTCDecoder",
    "CTCDecoderOutput",
    "CTCLabelDecoder",
    "CTCLabelOutput",
    "CTCNbestOutput",
    "PaddedList",
]
