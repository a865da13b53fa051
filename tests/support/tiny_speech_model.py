"""A wav2vec2 small enough to make in a test. It needs torch and transformers."""

import json
from pathlib import Path

LABELS = ["<pad>", "<s>", "</s>", "<unk>", "|", *"ABCDE"]


def save(folder: Path, *, strides=(5, 4, 4, 4), kind="Wav2Vec2ForCTC") -> Path:
    """Its weights are random, and it has no attention: a frame hears only near it."""
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.Wav2Vec2Config(
        vocab_size=len(LABELS),
        hidden_size=16,
        num_hidden_layers=0,
        num_attention_heads=1,
        conv_dim=[8] * len(strides),
        conv_stride=strides,
        conv_kernel=[2 * strides[0], *strides[1:]],
        num_conv_pos_embeddings=4,
        num_conv_pos_embedding_groups=1,
        feat_extract_norm="layer",
        initializer_range=1.0,
    )
    getattr(transformers, kind)(config).save_pretrained(folder)
    vocabulary = folder / "vocab.json"
    vocabulary.write_text(json.dumps({x: i for i, x in enumerate(LABELS)}))
    transformers.Wav2Vec2CTCTokenizer(str(vocabulary)).save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor(do_normalize=False).save_pretrained(folder)
    return folder
