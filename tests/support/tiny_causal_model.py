"""Causal language models small enough to make in a test."""

import string

import tokenizers
import torch
import transformers

TOKENS = ["<s>", *" '.北京", *string.ascii_letters]
LIMIT = 48
SHAPE = {"vocab_size": len(TOKENS), "initializer_range": 0.5, "bos_token_id": 0}
LAYERS = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
CONFIGS = {
    "gpt2": lambda: transformers.GPT2Config(n_positions=LIMIT, **LAYERS, **SHAPE),
    "llama": lambda: transformers.LlamaConfig(intermediate_size=8, **LAYERS, **SHAPE),
    # It counts positions from the mask, so it cannot run a tree.
    "bloom": lambda: transformers.BloomConfig(**LAYERS, **SHAPE),
    "bert": lambda: transformers.BertConfig(intermediate_size=8, **LAYERS, **SHAPE),
}


def save(folder, kind="gpt2"):
    """A random model of single characters."""
    torch.manual_seed(0)
    network = transformers.AutoModelForCausalLM.from_config(CONFIGS[kind]()).eval()
    network.save_pretrained(folder)
    vocabulary = {token: i for i, token in enumerate(TOKENS)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, []))
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, bos_token="<s>"
    ).save_pretrained(folder)
    return network
