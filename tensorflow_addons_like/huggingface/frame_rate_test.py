"""The rate that a model's files tell is the one that running the model shows."""

import json

import pytest
import transformers

from tensorflow_addons_like import ctc, huggingface
from tests.support.tiny_speech_model import LABELS

SMALL = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 1,
}
WAVES = SMALL | {
    "conv_dim": [8] * 4,
    "conv_stride": [5, 4, 4, 2],
    "conv_kernel": [10, 4, 4, 2],
    "num_conv_pos_embeddings": 4,
    "num_conv_pos_embedding_groups": 1,
}
ADAPTER = {"add_adapter": True, "adapter_stride": 2, "num_adapter_layers": 2}


def encoder(**settings):
    return {"encoder_config": SMALL | {"subsampling_conv_channels": 8} | settings}


@pytest.mark.parametrize(
    ("kind", "settings", "features", "feature_settings"),
    [
        ("Wav2Vec2", WAVES, "Wav2Vec2", {"sampling_rate": 8000}),
        ("Wav2Vec2", WAVES | ADAPTER, "Wav2Vec2", {}),
        ("Wav2Vec2Conformer", WAVES | ADAPTER, "Wav2Vec2", {}),
        ("WavLM", WAVES | ADAPTER, "Wav2Vec2", {}),
        ("Hubert", WAVES, "Wav2Vec2", {}),
        ("SEW", WAVES, "Wav2Vec2", {}),
        ("Wav2Vec2Bert", SMALL, "SeamlessM4T", {}),
        ("Wav2Vec2Bert", SMALL | ADAPTER, "SeamlessM4T", {}),
        ("Parakeet", encoder(), "Parakeet", {}),
        ("Parakeet", encoder(subsampling_factor=4), "Parakeet", {"hop_length": 80}),
        ("Lasr", encoder(), "Lasr", {}),
        ("Lasr", encoder(subsampling_conv_stride=1), "Lasr", {"hop_length": 320}),
        ("OmniASR", {"audio_config": WAVES}, "OmniASR", {}),
    ],
)
def test_against_the_model(tmp_path, kind, settings, features, feature_settings):
    network = getattr(transformers, f"{kind}ForCTC")
    config = network.config_class(vocab_size=len(LABELS), pad_token_id=0, **settings)
    network(config).save_pretrained(tmp_path)
    extractor = getattr(transformers, f"{features}FeatureExtractor")
    extractor(**feature_settings).save_pretrained(tmp_path)
    (tmp_path / "labels.json").write_text(json.dumps(LABELS))
    rate = huggingface.AcousticModel(tmp_path).frame_rate
    assert ctc.Decoder.from_pretrained(tmp_path).options["frame_rate"] == rate
