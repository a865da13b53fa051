"""pyctcdecode's decoder, as a `ctc.Decoder` whose options follow each call."""

import math
import os
import tempfile
import warnings
import weakref
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, ClassVar, Self

from tensorflow_addons_like import ctc
from tensorflow_addons_like.compat.pyctcdecode import _beams, _kenlm
from tensorflow_addons_like.compat.pyctcdecode.alphabet import BPE_TOKEN, Alphabet
from tensorflow_addons_like.compat.pyctcdecode.constants import (
    DEFAULT_ALPHA,
    DEFAULT_BEAM_WIDTH,
    DEFAULT_BETA,
    DEFAULT_HOTWORD_WEIGHT,
    DEFAULT_MIN_TOKEN_LOGP,
    DEFAULT_PRUNE_BEAMS,
    DEFAULT_PRUNE_LOGP,
    DEFAULT_SCORE_LM_BOUNDARY,
    DEFAULT_UNK_LOGP_OFFSET,
)
from tensorflow_addons_like.compat.pyctcdecode.language_model import (
    AbstractLanguageModel,
    LanguageModel,
    MultiLanguageModel,
)

Frames = tuple[int, int]
WordFrames = tuple[str, Frames]
LMState = tuple[()] | None
# Text, the model's state, words, the acoustic score and the total score.
OutputBeam = tuple[str, LMState, list[WordFrames], float, float]
OutputBeamMPSafe = tuple[str, list[WordFrames], float, float]


def _margin(name: str, log_probability: float) -> float:
    if not log_probability <= 0:
        raise ValueError(f"{name} is {log_probability}, but must be at most 0")
    return -1 if log_probability == -math.inf else -log_probability


def _phrases(hotwords: Iterable[str] | None) -> list[str] | None:
    if isinstance(hotwords, str):
        raise TypeError("hotwords must be a list of phrases, not one string")
    return None if hotwords is None else [one for one in hotwords if one.strip()]


def _ignore_state(state: object) -> None:
    if state is not None:
        warnings.warn(
            "lm_start_state is ignored, so the text starts a sentence. To carry the "
            "context on, feed the chunks to ctc.Decoder.stream()",
            stacklevel=3,
        )


class BeamSearchDecoderCTC:
    """Unlike the original, it is picklable with its model, and needs no pool."""

    # Callers reach the model through this, to set its weights.
    model_container: ClassVar[dict[bytes, AbstractLanguageModel | None]] = {}
    _ALPHABET_SERIALIZED_FILENAME = "alphabet.json"
    _LANGUAGE_MODEL_SERIALIZED_DIRECTORY = "language_model"

    def __init__(
        self, alphabet: Alphabet, language_model: AbstractLanguageModel | None = None
    ) -> None:
        if not isinstance(language_model, LanguageModel | MultiLanguageModel | None):
            raise TypeError(
                "language_model must be this package's LanguageModel or "
                f"MultiLanguageModel, not {type(language_model).__qualname__}"
            )
        self._alphabet = alphabet
        self._model_key = os.urandom(16)
        self.model_container[self._model_key] = language_model
        weakref.finalize(self, self.model_container.pop, self._model_key, None)
        labels = alphabet.labels
        if "" not in labels:
            raise ValueError('the alphabet has no blank, which is written as ""')
        separator = " " if " " in labels else None
        options = self._model_options()
        decoder = ctc.Decoder(
            labels,
            blank=labels.index(""),
            word_boundary=BPE_TOKEN if alphabet.is_bpe else separator,
            **options,
        )
        # The last call's options and decoder. One attribute, for threads' sake.
        self._last = (options, decoder)

    @property
    def _language_model(self) -> AbstractLanguageModel | None:
        if self._model_key not in self.model_container:
            raise ValueError("the decoder's model was dropped by a clean-up")
        return self.model_container[self._model_key]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._alphabet, self._language_model)

    def cleanup(self) -> None:
        """Frees the model now, which otherwise goes with the decoder."""
        self.model_container.pop(self._model_key, None)
        self._last = ({}, self._last[1].with_options(lm=None))

    @classmethod
    def clear_class_models(cls) -> None:
        cls.model_container.clear()

    def reset_params(
        self,
        alpha: float | None = None,
        beta: float | None = None,
        unk_score_offset: float | None = None,
        lm_score_boundary: bool | None = None,
    ) -> None:
        """Sets the given weights of the model, if there is one."""
        if self._language_model is not None:
            self._language_model.reset_params(
                alpha=alpha,
                beta=beta,
                unk_score_offset=unk_score_offset,
                score_boundary=lm_score_boundary,
            )

    def _model_options(self) -> dict[str, Any]:
        model = self._language_model
        return model.decoder_options() if model else {"lm": None, "word_bonus": 0}

    def _decoder(
        self,
        beam_width: int,
        beam_prune_logp: float,
        token_min_logp: float,
        hotword_weight: float,
    ) -> ctc.Decoder:
        # transformers passes the default itself, so it cannot be told from a choice.
        is_default = hotword_weight == DEFAULT_HOTWORD_WEIGHT
        options = self._model_options() | {
            "beam_width": beam_width,
            "beam_margin": _margin("beam_prune_logp", beam_prune_logp),
            "label_selection_margin": _margin("token_min_logp", token_min_logp),
            "hotword_weight": "auto" if is_default else hotword_weight,
        }
        last, decoder = self._last
        if changed := {k: v for k, v in options.items() if last.get(k, ...) != v}:
            decoder = decoder.with_options(**changed)
            self._last = (options, decoder)
        return decoder

    def _history(self, prune_history: bool) -> tuple[int, int | None] | None:
        if not prune_history:
            return None
        model, labels = self._language_model, self._alphabet.labels
        order = 1 if model is None else model.order
        return order, labels.index(" ") if " " in labels else None

    def decode(
        self,
        logits: Any,
        beam_width: int = DEFAULT_BEAM_WIDTH,
        beam_prune_logp: float = DEFAULT_PRUNE_LOGP,
        token_min_logp: float = DEFAULT_MIN_TOKEN_LOGP,
        hotwords: Iterable[str] | None = None,
        hotword_weight: float = DEFAULT_HOTWORD_WEIGHT,
        lm_start_state: LMState = None,
    ) -> str:
        """The best text for `[time, classes]` logits or probabilities."""
        _ignore_state(lm_start_state)
        search = (beam_width, beam_prune_logp, token_min_logp, hotword_weight)
        decoder = self._decoder(*search)
        frames = _beams.above_floor(decoder, logits, token_min_logp)
        return decoder.decode(frames, hotwords=_phrases(hotwords)).text

    def decode_beams(
        self,
        logits: Any,
        beam_width: int = DEFAULT_BEAM_WIDTH,
        beam_prune_logp: float = DEFAULT_PRUNE_LOGP,
        token_min_logp: float = DEFAULT_MIN_TOKEN_LOGP,
        prune_history: bool = DEFAULT_PRUNE_BEAMS,
        hotwords: Iterable[str] | None = None,
        hotword_weight: float = DEFAULT_HOTWORD_WEIGHT,
        lm_start_state: LMState = None,
    ) -> list[OutputBeam]:
        """The last beam, best first."""
        _ignore_state(lm_start_state)
        search = (beam_width, beam_prune_logp, token_min_logp, hotword_weight)
        decoder, phrases = self._decoder(*search), _phrases(hotwords)
        frames = _beams.above_floor(decoder, logits, token_min_logp)
        best = decoder.decode(frames, hotwords=phrases)
        found = decoder.decode_nbest(frames, beam_width, hotwords=phrases)
        # Not None, so that a caller who passes it back gets the warning.
        state = None if self._language_model is None else ()
        history = self._history(prune_history)
        return _beams.as_tuples(best, found, beam_width, history, state)

    def decode_batch(
        self,
        pool: Any,
        logits_list: Any,
        beam_width: int = DEFAULT_BEAM_WIDTH,
        beam_prune_logp: float = DEFAULT_PRUNE_LOGP,
        token_min_logp: float = DEFAULT_MIN_TOKEN_LOGP,
        hotwords: Iterable[str] | None = None,
        hotword_weight: float = DEFAULT_HOTWORD_WEIGHT,
    ) -> list[str]:
        """`decode` for each item. Threads do the work of `pool`, which may be None."""
        search = (beam_width, beam_prune_logp, token_min_logp, hotword_weight)
        decoder = self._decoder(*search)
        items = [_beams.above_floor(decoder, x, token_min_logp) for x in logits_list]
        found = decoder.decode_batch(items, hotwords=_phrases(hotwords))
        return [best.text for best in found]

    def decode_beams_batch(
        self,
        pool: Any,
        logits_list: Any,
        beam_width: int = DEFAULT_BEAM_WIDTH,
        beam_prune_logp: float = DEFAULT_PRUNE_LOGP,
        token_min_logp: float = DEFAULT_MIN_TOKEN_LOGP,
        prune_history: bool = DEFAULT_PRUNE_BEAMS,
        hotwords: Iterable[str] | None = None,
        hotword_weight: float = DEFAULT_HOTWORD_WEIGHT,
    ) -> list[list[OutputBeamMPSafe]]:
        """`decode_beams` for each item, without the states."""
        search = (beam_width, beam_prune_logp, token_min_logp, hotword_weight)
        decoder, phrases = self._decoder(*search), _phrases(hotwords)
        items = [_beams.above_floor(decoder, x, token_min_logp) for x in logits_list]
        firsts = decoder.decode_batch(items, hotwords=phrases)
        lists = decoder.decode_batch_nbest(items, beam_width, hotwords=phrases)
        return [
            _beams.as_tuples(best, found, beam_width, self._history(prune_history))
            for best, found in zip(firsts, lists, strict=True)
        ]

    def save_to_dir(self, filepath: str | os.PathLike[str]) -> None:
        """Writes a folder that pyctcdecode reads too. It replaces no model."""
        folder = Path(filepath)
        inner = folder / self._LANGUAGE_MODEL_SERIALIZED_DIRECTORY
        if inner.exists():
            raise FileExistsError(f"{inner} exists, and is left as it is")
        folder.mkdir(parents=True, exist_ok=True)
        if self._language_model is not None:
            with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
                unfinished = Path(scratch, inner.name)
                unfinished.mkdir()
                self._language_model.save_to_dir(unfinished)
                unfinished.rename(inner)
        (folder / self._ALPHABET_SERIALIZED_FILENAME).write_text(self._alphabet.dumps())

    @classmethod
    def parse_directory_contents(
        cls, filepath: str | os.PathLike[str]
    ) -> dict[str, Any]:
        """The paths of the folder's "alphabet", and of its "language_model" or None."""
        names = os.listdir(filepath)
        file = cls._ALPHABET_SERIALIZED_FILENAME
        inner = cls._LANGUAGE_MODEL_SERIALIZED_DIRECTORY
        if file not in names:
            raise ValueError(f"{filepath} has no {file}")
        return {
            "alphabet": os.path.join(filepath, file),
            "language_model": os.path.join(filepath, inner) if inner in names else None,
        }

    @classmethod
    def load_from_dir(
        cls, filepath: str | os.PathLike[str], unigram_encoding: str | None = None
    ) -> Self:
        paths = cls.parse_directory_contents(filepath)
        text = ctc.io.read_text(paths["alphabet"])
        try:
            alphabet = Alphabet.loads(text)
        except ValueError as error:
            raise ValueError(f"{paths['alphabet']}: {error}") from None
        if paths["language_model"] is None:
            return cls(alphabet)
        model = LanguageModel.load_from_dir(paths["language_model"], unigram_encoding)
        return cls(alphabet, model)

    @classmethod
    def load_from_hf_hub(
        cls, model_id: str, cache_dir: str | None = None, **kwargs: Any
    ) -> Self:
        """`kwargs` go to `huggingface_hub.snapshot_download`."""
        import huggingface_hub

        wanted = [
            cls._ALPHABET_SERIALIZED_FILENAME,
            f"{cls._LANGUAGE_MODEL_SERIALIZED_DIRECTORY}/*",
        ]
        options = {"allow_patterns": wanted, "cache_dir": cache_dir, **kwargs}
        return cls.load_from_dir(huggingface_hub.snapshot_download(model_id, **options))


def build_ctcdecoder(
    labels: list[str],
    kenlm_model_path: str | os.PathLike[str] | None = None,
    unigrams: Collection[str] | None = None,
    alpha: float = DEFAULT_ALPHA,
    beta: float = DEFAULT_BETA,
    unk_score_offset: float = DEFAULT_UNK_LOGP_OFFSET,
    lm_score_boundary: bool = DEFAULT_SCORE_LM_BOUNDARY,
) -> BeamSearchDecoderCTC:
    """`kenlm_model_path` is any file that `ctc.LanguageModel.load` reads."""
    alphabet = Alphabet.build_alphabet(labels)
    if kenlm_model_path is None:
        return BeamSearchDecoderCTC(alphabet)
    weights = (alpha, beta, unk_score_offset, lm_score_boundary)
    model = _kenlm.Model(kenlm_model_path, words=unigrams)
    return BeamSearchDecoderCTC(alphabet, LanguageModel(model, unigrams, *weights))
