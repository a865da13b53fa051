"""A neural language model as a scorer for `Lattice.rescore`."""

import inspect
import itertools
import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from tensorflow_addons_like.huggingface import _loading

# Bounds the memory of one pass, most of which is a row of logits for each token.
_TOKENS_A_PASS = 512
# More than any token has, so that a context can be cut before it is tokenized.
_CHARACTERS_A_TOKEN = 16
# Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han, and their punctuation.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f"
    "\U00020000-\U0003ffff]"
)


class _Row(NamedTuple):
    """Tokens that fit the model, of which those from `first` on are scored."""

    tokens: list[int]
    first: int


class _Tree:
    """Rows with their shared beginnings once. A node comes after its parent."""

    def __init__(self) -> None:
        self.nodes: dict[tuple[int, int], int] = {}  # By parent and token.
        # For each row, the nodes that predict its tokens, with those tokens.
        self.predictions: list[list[tuple[int, int]]] = []

    def add(self, row: _Row) -> None:
        node, path = -1, []
        for token in row.tokens[:-1]:
            node = self.nodes.setdefault((node, token), len(self.nodes))
            path.append(node)
        pairs = zip(path[row.first - 1 :], row.tokens[row.first :], strict=True)
        self.predictions.append(list(pairs))

    def size_with(self, row: _Row) -> int:
        node = -1
        for shared, token in enumerate(row.tokens[:-1]):
            if (node := self.nodes.get((node, token), -1)) < 0:
                return len(self.nodes) + len(row.tokens) - 1 - shared
        return len(self.nodes)


def _all_equal(tokens: Iterable[int]) -> bool:
    return len(set(tokens)) == 1


def _join(context: str, text: str) -> str:
    if not context or not text or context[-1].isspace() or text[0].isspace():
        return context + text
    unspaced = _UNSPACED.match(context[-1]) or _UNSPACED.match(text[0])
    return context + text if unspaced else f"{context} {text}"


def _is_in_one_case(text: str) -> bool:
    """Among capitals, a hotword may have come out as it was written."""
    words = text.split()
    capitals = sum(word.isupper() and len(word) > 1 for word in words)
    others = sum(word != word.upper() for word in words)
    return text.islower() or text.isupper() or capitals > 2 * others


def _as_prose(text: str) -> str:
    """Small letters, but for the start of a sentence, "I", and words of mixed case."""
    return re.sub(
        r"(?:^|[.!?] )[^\w\s]?[^\W\d]|(?<!\S)i(?=$|[\s'’,])",
        lambda found: found[0].upper(),
        " ".join(x.lower() if x.isupper() else x for x in text.split(" ")),
    )


class CausalLM:
    """A model such as GPT-2, as a `scorer(context, texts)`. Thread-safe.

    Args:
        name: A name on the Hugging Face hub, or a folder.
        context_tokens: The most tokens of a context that count. Each call pays for
            them once.
        recase: Whether texts that are all in one case, as most speech models write
            them, are given the case of prose.
        device: PyTorch's. By default a GPU, if there is one.

    Raises:
        ImportError: The extra `rescore` is not installed.
        OSError: The model cannot be found or read.
        ValueError: It is no causal language model.
    """

    def __init__(
        self,
        name: str | os.PathLike[str],
        *,
        context_tokens: int = 64,
        recase: bool = True,
        device: Any = None,
    ) -> None:
        if context_tokens < 0:
            raise ValueError(f"context_tokens is {context_tokens}, which is negative")
        _loading.require("rescoring", "rescore", "torch", "transformers")
        name = os.fspath(name)
        device = device or _loading.best_device()
        self._context_tokens = context_tokens
        self._recase = recase
        self._lock = threading.Lock()
        with _loading.loading(name, "a causal language model") as transformers:
            network, report = transformers.AutoModelForCausalLM.from_pretrained(
                name,
                dtype="float32" if str(device) == "cpu" else "auto",
                trust_remote_code=False,
                output_loading_info=True,
            )
            if report["missing_keys"]:  # They would be random.
                raise ValueError(f"it has no weights for {min(report['missing_keys'])}")
            self._network = network.eval().to(device)
            arguments = inspect.signature(network.forward).parameters
            self._keeps_fewer = "logits_to_keep" in arguments
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            self._start = self._tokenizer.bos_token_id
            if self._start is None:
                self._start = self._tokenizer.eos_token_id
            if self._start is None:
                raise ValueError("it has no token that begins or ends a text")
            config = network.config.get_text_config()
            limits = ("max_position_embeddings", "sliding_window", "window_size")
            self._limit: int = min(
                [getattr(config, x, None) or _TOKENS_A_PASS for x in limits]
                + [_TOKENS_A_PASS]
            )
            self._check_is_causal()
            self._shares_beginnings = self._can_run_trees()

    def _check_is_causal(self) -> None:
        """BERT loads too, but would see the token that it is to predict."""
        short = self._run_each([_Row([self._start, 1, 2], 1)])
        long = self._run_each([_Row([self._start, 1, 2, 3, 4], 1)])
        if not self._agree([short[0]], [long[0][:2]]):
            raise ValueError("it looks ahead in the text, as a masked model does")

    def _can_run_trees(self) -> bool:
        """A recurrent model, or one that ignores positions, cannot."""
        rows = [_Row([self._start, *x], 1) for x in ([1, 2, 3, 4], [1, 5, 6, 7])]
        tree = _Tree()
        for row in rows:
            tree.add(row)
        try:
            return self._agree(self._run(tree, masked=True), self._run_each(rows))
        except (TypeError, ValueError, RuntimeError, IndexError):
            return False

    def _agree(self, a: list[list[float]], b: list[list[float]]) -> bool:
        import torch

        rounding = max(32 * torch.finfo(self._network.dtype).eps, 1e-4)
        return torch.allclose(torch.tensor(a), torch.tensor(b), 0, rounding)

    def _run(self, tree: _Tree, masked: bool) -> list[list[float]]:
        """Each row's log probabilities, from one pass."""
        import torch

        device, size = self._network.device, len(tree.nodes)
        inputs = {"input_ids": torch.tensor([[token for _, token in tree.nodes]])}
        if masked:
            sees = torch.eye(size, dtype=torch.bool)
            for (parent, _), node in tree.nodes.items():
                if parent >= 0:
                    sees[node] |= sees[parent]
            dtype = self._network.dtype
            mask = torch.zeros(size, size, dtype=dtype)
            mask.masked_fill_(~sees, torch.finfo(dtype).min)
            inputs["attention_mask"] = mask[None, None]
            inputs["position_ids"] = sees.sum(1)[None] - 1
        pairs = torch.tensor(
            [x for row in tree.predictions for x in row], device=device
        )
        needed = size - int(pairs[:, 0].min())
        with torch.inference_mode():
            logits = self._network(
                **{name: x.to(device) for name, x in inputs.items()},
                use_cache=False,
                **({"logits_to_keep": needed} if self._keeps_fewer else {}),
            ).logits[0, -needed:]
            scores = logits.float().log_softmax(-1)[pairs[:, 0] - size, pairs[:, 1]]
        lengths = [len(row) for row in tree.predictions]
        return [part.tolist() for part in scores.cpu().split(lengths)]

    def _run_each(self, rows: list[_Row]) -> list[list[float]]:
        scores = []
        for row in rows:
            tree = _Tree()
            tree.add(row)
            scores += self._run(tree, masked=False)
        return scores

    def _run_shared(self, rows: list[_Row]) -> list[list[float]]:
        scores, tree = [], _Tree()
        for row in rows:
            if tree.size_with(row) > self._limit:
                scores += self._run(tree, masked=True)
                tree = _Tree()
            tree.add(row)
        return scores + self._run(tree, masked=True) if rows else []

    def _rows(self, history: list[int], tokens: list[int]) -> Iterator[_Row]:
        """A text that is too long for the model is scored in windows that overlap."""
        whole, first = history + tokens, len(history)
        while first < len(whole):
            start = max(min(first - self._limit // 2, len(whole) - self._limit), 0)
            yield _Row(whole[start : start + self._limit], first - start)
            first = start + self._limit

    def _tokenize(self, context: str, texts: Sequence[str]) -> list[list[int]]:
        """The context alone, and then with each text."""
        start = len(context) - _CHARACTERS_A_TOKEN * self._context_tokens
        context = context[max(start, 0) :]
        joined = [context, *(_join(context, text) for text in texts)]
        if self._recase and _is_in_one_case(" ".join(joined)):
            joined = list(map(_as_prose, joined))
        tokens: list[list[int]] = self._tokenizer(
            joined, add_special_tokens=False, split_special_tokens=True, verbose=False
        )["input_ids"]
        return tokens

    def __call__(self, context: str, texts: Iterable[str]) -> list[float]:
        """Returns the natural-log probability of each text after the context."""
        if isinstance(texts, str):
            raise TypeError("texts must be a list of strings, not one string")
        with self._lock:
            sequences = self._tokenize(context, list(texts))
            # A text's first token may take in the context's last characters.
            columns = zip(*sequences, strict=False)
            shared = len(list(itertools.takewhile(_all_equal, columns)))
            kept = min(self._context_tokens, self._limit // 2)
            history = [self._start, *sequences[0][max(shared - kept, 0) : shared]]
            rows = sorted(
                (row, owner)
                for owner, tokens in enumerate(sequences)
                for row in self._rows(history, tokens[shared:])
            )
            run = self._run_shared if self._shares_beginnings else self._run_each
            scores = run([row for row, _ in rows])
        sums = [0.0] * len(sequences)
        for (_, owner), row_scores in zip(rows, scores, strict=True):
            sums[owner] += sum(row_scores)
        return [total - sums[0] for total in sums[1:]]
