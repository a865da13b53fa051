"""Reads the labels in a model's YAML: PaddleOCR's, and NeMo's, also in its archive."""

import os
import tarfile
import zlib
from typing import Any

from tensorflow_addons_like.ctc.io import _lines
from tensorflow_addons_like.ctc.io._labels import Reading

SUFFIXES = (".yml", ".yaml", ".nemo")
_NEMO_CONFIG = "model_config.yaml"
# Far more than any vocabulary needs. An archive can expand to any size.
_MAX_CONFIG_BYTES = 1 << 24


def _read_nemo_config(path: str) -> bytes:
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                if os.path.basename(member.name) != _NEMO_CONFIG:
                    continue
                if member.size > _MAX_CONFIG_BYTES:
                    raise ValueError(f"{path}: its {_NEMO_CONFIG} is too large")
                if file := archive.extractfile(member):
                    return file.read()
    except (tarfile.TarError, EOFError, KeyError, zlib.error):
        raise ValueError(f"{path}: this is not a whole .nemo archive") from None
    raise ValueError(f"{path}: the archive has no {_NEMO_CONFIG}")


def parse(path: str, text: str | bytes) -> Any:
    import yaml

    try:
        # It builds no objects, and leaves labels such as 1, ~ and no as strings.
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"{path}: not YAML: {' '.join(str(error).split())}") from None


def _get(value: Any, keys: str) -> Any:
    for key in keys.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _labels_at(config: Any, keys: str) -> list[str]:
    value = _get(config, keys)
    is_list = isinstance(value, list) and all(isinstance(x, str) for x in value)
    return value if is_list else []


def load(path: str) -> Any:
    is_archive = path.lower().endswith(".nemo")
    text = _read_nemo_config(path) if is_archive else _lines.read_text(path)
    return parse(path, text)


def labels_in(
    path: str, config: Any, reading: Reading
) -> tuple[list[str], Reading, str]:
    """Returns the labels, what the toolkit adds to them, and PaddleOCR's model name."""
    if labels := _labels_at(config, "PostProcess.character_dict"):
        if (kind := _get(config, "PostProcess.name")) not in (None, "CTCLabelDecode"):
            raise ValueError(f"{path}: the model is decoded by {kind}, and not by CTC")
        # The file does not record a model that was trained without the space.
        has_space = reading.add_space or reading.classes != len(labels) + 1
        reading = reading._replace(
            add_blank=reading.add_blank or "first", add_space=has_space
        )
        return labels, reading, str(_get(config, "Global.model_name"))
    # A hybrid's own decoder is a transducer's, and its CTC head is the auxiliary one.
    for keys in ("aux_ctc.decoder", "decoder", "decoder.params"):
        if labels := _labels_at(config, f"{keys}.vocabulary"):
            return labels, reading._replace(add_blank=reading.add_blank or "last"), ""
    if _get(config, "joint"):
        raise ValueError(f"{path}: the model is a transducer, and has no CTC head")
    raise ValueError(
        f"{path}: there are no labels under PostProcess.character_dict, as PaddleOCR "
        "writes them, or under decoder.vocabulary, as NeMo does"
    )
