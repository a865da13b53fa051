"""Works out a model's frames a second from its settings, without running it."""

import math
from collections.abc import Callable
from typing import Any

# What transformers' feature extractors take where their file does not say.
_EXTRACTOR = {"sampling_rate": 16000, "hop_length": 160, "stride": 2}


def _checked(compute: Callable[..., float], *settings: Any) -> float | None:
    """None for settings that are missing or of another form: they do not tell."""
    try:
        rate = compute(*settings)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        return None
    return rate if 0 < rate < math.inf else None


def _product(strides: Any) -> float:
    return math.prod(map(float, strides))


def _transformers_rate(model: Any, extractor: Any) -> float:
    extractor = _EXTRACTOR | extractor
    encoder = model.get("encoder_config") or model.get("audio_config") or model
    hop = float(extractor["hop_length"])
    match model.get("model_type"):
        case "parakeet_ctc":
            layers = int(math.log2(encoder["subsampling_factor"]))
            samples = hop * math.pow(encoder["subsampling_conv_stride"], layers)
        case "lasr_ctc":
            samples = hop * math.pow(encoder["subsampling_conv_stride"], 2)
        case "wav2vec2-bert":
            samples = hop * float(extractor["stride"])
        case _:  # wav2vec2's kind, whose convolutions take the samples themselves.
            samples = _product(encoder["conv_stride"])
    if model.get("add_adapter"):
        samples *= math.pow(model["adapter_stride"], model["num_adapter_layers"])
    return float(extractor["sampling_rate"]) / samples


def of_transformers(model: Any, extractor: Any) -> float | None:
    """Takes config.json, and the feature extractor's settings."""
    return _checked(_transformers_rate, model, extractor)


def _is_set(value: Any) -> bool:
    return str(value).lower() not in ("none", "null", "~", "", "false", "no")


def _jasper_stride(block: Any) -> float:
    strided = 1 if _is_set(block.get("stride_last")) else float(block["repeat"])
    return math.pow(_product(block["stride"]), strided)


def _nemo_rate(config: Any) -> float:
    features, encoder = (
        config[x].get("params", config[x]) for x in ("preprocessor", "encoder")
    )
    if "jasper" in encoder:  # QuartzNet and Citrinet too.
        factor = _product(map(_jasper_stride, encoder["jasper"]))
    elif _is_set(encoder["subsampling"]):
        factor = float(encoder["subsampling_factor"])
    else:
        factor = 1
    if _is_set(encoder.get("reduction")):
        factor *= float(encoder.get("reduction_factor", 1))
    sample_rate = float(features.get("sample_rate") or config["sample_rate"])
    hop = int(float(features["window_stride"]) * sample_rate)
    return sample_rate / (hop * factor)


def of_nemo(config: Any) -> float | None:
    """Takes a model's YAML, with every value as a string."""
    return _checked(_nemo_rate, config)
