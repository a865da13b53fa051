"""Finds the weights with which a decoder makes the fewest errors."""

import dataclasses
import functools
import hashlib
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from tensorflow_addons_like.ctc import _arrays, _progress, _text
from tensorflow_addons_like.ctc._decoder import Decoder
from tensorflow_addons_like.ctc.lattice import _rescoring
from tensorflow_addons_like.ctc.lm._language_model import LanguageModel
from tensorflow_addons_like.ctc.tuning import (
    _edits,
    _error_rates,
    _readings,
    _weight_search,
)
from tensorflow_addons_like.ctc.tuning._edits import Errors
from tensorflow_addons_like.ctc.tuning._error_rates import ErrorRates

Metric = Literal["word", "character"]

_ENOUGH_UNITS = 1000
_BAR = "{l_bar}{bar}| {elapsed}<{remaining}"


@dataclasses.dataclass(frozen=True)
class Tuning:
    """What `tune` returns.

    Attributes:
        decoder: The decoder with the new weights.
        weights: The options that were searched, with their new values. A mixture's
            new shares are in its "lm".
        before: The held-out items' errors with the first weights.
        after: The same with the new ones.
        held_out: Those items' ids, or their positions in the list.
        metric: The errors that were lowered.
        grid: That error rate on the other items, by `(lm_weight, word_bonus)`.
        rescoring: With a scorer, the best `weight` and `lm_weight` for `rescore`.
        rescored: With a scorer, the held-out items' errors after that.
    """

    decoder: Decoder
    weights: dict[str, Any]
    before: ErrorRates
    after: ErrorRates
    held_out: list[Any] = dataclasses.field(repr=False)
    metric: Metric
    grid: dict[tuple[float, float], float] = dataclasses.field(repr=False)
    rescoring: dict[str, float] | None = None
    rescored: ErrorRates | None = None


class _Example(NamedTuple):
    id: Any
    reference: str
    emissions: _arrays.Input


class _Judge:
    """Counts the errors that a decoder makes on some examples, as options change."""

    def __init__(
        self, decoder: Decoder, examples: list[_Example], num_threads: int | None
    ) -> None:
        self._decoder = decoder
        self._compare = _readings.comparer(decoder)
        self._references = [example.reference for example in examples]
        self._ids = [str(example.id) for example in examples]
        self._batch = [example.emissions for example in examples]
        self._num_threads = num_threads
        # Most texts stay the same from one trial to the next.
        self._known: dict[tuple[int, str], ErrorRates] = {}

    def __call__(self, options: Mapping[str, Any]) -> ErrorRates:
        # From the last decoder, whose tables serve again unless the model changes.
        self._decoder = self._decoder.with_options(**options)
        # The decoder has warned of these items once, and a trial's weights may be bad.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            results = self._decoder.decode_batch(
                self._batch, num_threads=self._num_threads
            )
        return self.errors_of(result.text for result in results)

    def errors_of(self, texts: Iterable[str]) -> ErrorRates:
        total = ErrorRates()
        for i, text in enumerate(texts):
            if (i, text) not in self._known:
                sides = self._compare(self._references[i], text)
                pair = _edits.Pair(self._ids[i], *sides, is_folded=True)
                self._known[i, text] = _error_rates.of_pair(pair)
            total += self._known[i, text]
        return total


def _read_examples(
    decoder: Decoder, emissions: Any, references: _error_rates.Texts
) -> list[_Example]:
    classes = len(decoder.labels)
    if isinstance(emissions, _arrays.TopK):  # A batch.
        emissions = list(map(_arrays.TopK, *emissions))
    examples = []
    for id, text, item in _error_rates.with_references(
        references, emissions, "emissions"
    ):
        matrix = _arrays.as_matrix(item, classes, f"the emissions of item {id!r}")
        try:
            decoder.decode(matrix)  # A batch would name its place after the split.
        except ValueError as error:
            raise ValueError(f"item {id!r}: {error}") from None
        examples.append(_Example(id, text, matrix))
    return examples


def _split(examples: list[_Example]) -> tuple[list[_Example], list[_Example]]:
    """Holds a third out, the same on every run and in any order of the ids."""
    if len(examples) < 2:
        raise ValueError("tuning needs two good items at least: one is held out")
    shuffled = sorted(
        examples, key=lambda x: hashlib.sha256(ascii(x.id).encode()).digest()
    )
    held_out = max(len(examples) // 3, 1)
    return shuffled[held_out:], shuffled[:held_out]


def _has_words(decoder: Decoder, references: Iterable[str]) -> bool:
    text = "".join(references)
    unspaced = sum(map(_text.is_unspaced, text))
    options = decoder.options
    has_breaks = options["word_boundary"] is not None or options["lexicon"] is not None
    return has_breaks and 2 * unspaced <= len(text)


def _ranked(errors: ErrorRates, metric: Metric) -> tuple[Errors, Errors]:
    """The errors that count, and those that break ties."""
    both = errors.words, errors.characters
    return both if metric == "word" else (both[1], both[0])


def _tune_rescoring(
    decoder: Decoder,
    scorer: _rescoring.Scorer,
    parts: tuple[list[_Example], list[_Example]],
    cost: Callable[[list[str]], _weight_search.Cost],
    progress: bool,
) -> tuple[dict[str, float], list[str]]:
    """Returns the best weights, and the texts that they give the held-out items."""
    total = sum(
        _arrays.frame_count(example.emissions) for part in parts for example in part
    )
    with _progress.bar("Rescoring", progress, total=total, bar_format=_BAR) as show:
        done = 0

        def scored(example: _Example, weights: _rescoring.Weights) -> _rescoring.Table:
            nonlocal done
            start, done = done, done + _arrays.frame_count(example.emissions)
            return decoder.lattice(example.emissions)._score_stretches(
                scorer, weights, show=lambda x: show(start + x * (done - start))
            )

        # A stretch keeps the context that the default weights give it, so other
        # weights need only arithmetic.
        tables = [scored(example, _rescoring.DEFAULTS) for example in parts[0]]
        best = min(
            _rescoring.weights_to_try(decoder.options["lm_weight"]),
            key=lambda x: cost([_rescoring.best_text(table, x) for table in tables]),
        )
        texts = [_rescoring.best_text(scored(x, best), best) for x in parts[1]]
    return best._asdict(), texts


def _first_weights(decoder: Decoder) -> _weight_search.Weights:
    options = decoder.options
    if options["lm"] is None:
        return {}
    names = ["lm_weight", "word_bonus", "unknown_penalty"]
    names += ["hotword_weight"] * (None in options["hotwords"].values())
    shares = _weight_search.share_names(len(options["lm"].models))
    return {name: options[name] for name in names} | dict.fromkeys(shares, 0.0)


class _Options:
    """Turns the search's numbers into a decoder's options."""

    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self._names = _weight_search.share_names(len(model.models))
        self._mixture = functools.lru_cache(maxsize=4)(self._mix)

    def _mix(self, *moves: float) -> LanguageModel:
        if not any(moves):
            return self._model
        shares = np.exp(moves) * self._model.shares
        # In thousandths, so that they can be typed again.
        parts = np.maximum(np.round(1000 * shares / shares.sum()), 1)
        parts[parts.argmax()] += 1000 - parts.sum()
        return LanguageModel._mixture(self._model.models, (parts / 1000).tolist())

    def __call__(self, weights: _weight_search.Weights) -> dict[str, Any]:
        options: dict[str, Any] = dict(weights)
        if self._names:
            options["lm"] = self._mixture(*map(options.pop, self._names))
        return options


def tune(
    decoder: Decoder,
    emissions: Iterable[Any] | Mapping[Any, Any],
    references: _error_rates.Texts,
    *,
    scorer: _rescoring.Scorer | None = None,
    metric: Metric | None = None,
    num_threads: int | None = None,
    progress: bool = True,
) -> Tuning:
    """Searches the weights on two thirds of the items, and tests them on the rest.

    Errors are counted as by `error_rates` with `fold_to=decoder`.

    Args:
        decoder: It needs a language model, unless there is a scorer. Its weights, and
            a mixture's shares, are where the search begins.
        emissions: A list of `[time, classes]`, or a mapping from ids.
        references: What was really said, in the same form.
        scorer: For `Lattice.rescore`, whose weights are then searched too.
        metric: The errors to lower. None is "word", unless the text has no spaces.
        num_threads: None uses every core.
        progress: Whether a slow search shows a bar, if standard error is a terminal.
    """
    if not isinstance(decoder, Decoder):
        raise TypeError(f"decoder must be a ctc.Decoder, not {type(decoder).__name__}")
    if metric not in (None, "word", "character"):
        raise ValueError(f'metric must be "word" or "character", not {metric!r}')
    start = _first_weights(decoder)
    if scorer is not None:
        _rescoring.check_scorer(scorer)
    elif not start:
        raise ValueError("tuning needs a language model: pass lm=MODEL")
    examples = _read_examples(decoder, emissions, references)
    parts = _split(examples)
    tuning, held_out = (_Judge(decoder, part, num_threads) for part in parts)
    has_words = _has_words(decoder, (example.reference for example in examples))
    unit: Metric = metric or ("word" if has_words else "character")
    size = _ranked(tuning({}), unit)[0].length
    if not size:
        raise ValueError("the references to tune on are empty")
    if size < _ENOUGH_UNITS:
        units = f"{size} {unit}{'s' * (size > 1)}"
        warnings.warn(f"weights tuned on {units} may not carry over", stacklevel=2)

    def cost(errors: ErrorRates) -> _weight_search.Cost:
        first, second = _ranked(errors, unit)
        return first.edits, second.edits

    best, grid = {}, {}
    if start:
        options = _Options(decoder.options["lm"])
        search = _weight_search.WeightSearch(start, lambda x: cost(tuning(options(x))))
        with _progress.bar("Tuning", progress, total=1, bar_format=_BAR) as show:
            best = options(search.run(show))
        grid = search.grid()
    before, after = held_out({}), held_out(best)
    if cost(after)[0] > cost(before)[0]:
        warnings.warn(
            "the new weights do worse on the held-out items; more data may help",
            stacklevel=2,
        )
    result = Tuning(
        decoder.with_options(**best),
        best,
        before,
        after,
        [example.id for example in parts[1]],
        unit,
        {point: edits / size for point, (edits, _) in grid.items()},
    )
    if scorer is None:
        return result
    weights, texts = _tune_rescoring(
        result.decoder, scorer, parts, lambda x: cost(tuning.errors_of(x)), progress
    )
    rescored = held_out.errors_of(texts)
    return dataclasses.replace(result, rescoring=weights, rescored=rescored)
