"""The C++ core. Paths and files' names are bytes, from `os.fsencode`."""

import enum
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from tensorflow_addons_like.ctc._arrays import TopK

_Input = NDArray[Any] | TopK

# module.cc

def instruction_set() -> str: ...

# errors_binding.cc

class FormatError(OSError, ValueError): ...

MAX_BEAM_WIDTH: int
MOST_ON_A_GUESS: float
MAX_CLASSES: int
MAX_HOTWORDS: int
MAX_LINE_BYTES: int

# files_binding.cc

MAGIC: bytes

class Container:
    @staticmethod
    def open(path: bytes, mmap: bool, /) -> Container: ...
    @staticmethod
    def size_bound(start: bytes, /) -> int: ...
    @staticmethod
    def has_section(data: bytes | memoryview, tag: bytes, /) -> bool: ...
    @staticmethod
    def from_bytes(data: bytes, name: bytes, /) -> Container: ...

class AtomicFile:
    def __init__(self, path: bytes, /) -> None: ...
    def write(self, data: bytes, /) -> None: ...
    def commit(self) -> None: ...
    def discard(self) -> None: ...

# language_model_binding.cc

KENLM_MAGIC: bytes

class Model:
    @property
    def weights(self) -> dict[str, float]: ...
    @staticmethod
    def read(file: Container, /) -> Model: ...
    @property
    def counts(self) -> list[int]: ...
    def words(self, step: int = 1) -> list[str]: ...
    def knows(self, word: str, /) -> bool: ...
    def score(self, tokens: list[str], /) -> float: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: bytes, /) -> None: ...

class NgramModel(Model):
    def write_arpa(self, write: Callable[[bytes], object], /) -> None: ...

class Mixture(Model):
    def __init__(self, models: list[Model], shares: list[float], /) -> None: ...
    @property
    def models(self) -> list[Model]: ...
    @property
    def shares(self) -> list[float]: ...

class KenlmModel(Model):
    @staticmethod
    def open(path: bytes, mmap: bool, /) -> KenlmModel: ...
    @staticmethod
    def from_bytes(data: bytes, name: bytes, /) -> KenlmModel: ...
    @property
    def needs_words(self) -> bool: ...
    @property
    def unspelled_words(self) -> int: ...
    def with_words(self, words: bytes, /) -> KenlmModel: ...
    @property
    def seconds_to_convert(self) -> float: ...
    def convert(self, show: Callable[[float], object], /) -> NgramModel: ...

class ArpaParser:
    def __init__(self, name: bytes, /) -> None: ...
    def feed(self, chunk: bytes, /) -> None: ...
    def finish(self) -> NgramModel: ...

class Estimate:
    @property
    def counts(self) -> list[int]: ...
    @property
    def fits_in_memory(self) -> bool: ...
    def compile(self, show: Callable[[str, float], object], /) -> NgramModel: ...
    def save(self, path: bytes, show: Callable[[str, float], object], /) -> None: ...
    def write_arpa(
        self, write: Callable[[bytes], object], show: Callable[[str, float], object], /
    ) -> None: ...

class KneserNeyBuilder:
    def __init__(
        self,
        order: int,
        prune: list[int],
        max_words: int | None,
        memory: int,
        temporary_folder: bytes,
        threads: int,
        /,
    ) -> None: ...
    def add(self, tokens: list[str], /) -> None: ...
    def add_line(self, line: str, /) -> None: ...
    def count(self, show: Callable[[str, float], object], /) -> Estimate: ...

# constraints_binding.cc

def characters_of(labels: Labels, /) -> str | None: ...

class Regex:
    def __init__(
        self,
        source: str,
        unspelled: str,
        ranges: list[tuple[int, int]],
        states: list[tuple[bool, tuple[tuple[int, int], ...]]],
        /,
    ) -> None: ...
    @property
    def source(self) -> str: ...
    @property
    def unspelled(self) -> str: ...

class Lexicon:
    def __init__(
        self,
        words: list[str],
        phones: list[str],
        entries: list[tuple[int, float, list[int]]],
        /,
    ) -> None: ...
    def __len__(self) -> int: ...
    def words(self) -> list[str]: ...
    def entries(self) -> list[tuple[str, float, list[str]]]: ...

class Phones:
    def __init__(self, lexicon: Lexicon, labels: Labels, /) -> None: ...
    @property
    def pauses(self) -> list[int]: ...
    @property
    def has_separator(self) -> bool: ...
    def first_alike(self, label: int, /) -> int: ...
    def entries(self, lexicon: Lexicon, /) -> list[tuple[str, list[int]]]: ...

# decoder_binding.cc

class Labels:
    def __init__(
        self,
        names: list[str],
        blank: int | None,
        boundary: str | None,
        joiner: str = "",
        /,
    ) -> None: ...
    def __len__(self) -> int: ...
    def spelling(self, label: int, /) -> bytes: ...
    @property
    def names(self) -> list[str]: ...
    @property
    def blank(self) -> int: ...
    @property
    def joiner(self) -> str: ...
    @property
    def boundary(self) -> str | None: ...

class LmUnit(enum.Enum):
    word = 0
    label = 1

class Direction(enum.Enum):
    ltr = 0
    rtl = 1

class InputType(enum.Enum):
    auto = 0
    logits = 1
    probabilities = 2

# A phrase; or one with its weight and, if it has a written form, what sounds alike.
_HotwordRow = str | tuple[str, float | None, list[str] | None]

class DecoderSpec:
    labels: Labels
    lm: Model | None
    lm_unit: LmUnit
    lm_weight: float
    word_bonus: float
    lm_weight_is_default: bool
    word_bonus_is_default: bool
    allows_punctuation: bool
    allows_numbers: bool
    unknown_penalty: float
    vocabulary: list[str] | None
    pattern: Regex | None
    lexicon: Lexicon | None
    hotwords: list[_HotwordRow]
    hotword_weight: float | None  # None is "auto".
    beam_width: int
    beam_margin: float
    label_selection_size: int
    label_selection_margin: float
    input_type: InputType
    direction: Direction
    frame_rate: float | None
    language: str | None
    # What the user gave, if readings have been put into the two lists above.
    given_hotwords: list[_HotwordRow] | None
    given_vocabulary: list[str] | None
    def default_weights(self) -> tuple[float, float]: ...
    def use_current_auto_rule(self) -> None: ...
    def find_frame_rate(self) -> float | None: ...

def parse_hotwords(texts: list[str], /) -> list[Any]: ...
def sounds_of(alikes: list[str], /) -> list[str]: ...
def unpadded_length(item: Any, /) -> int: ...

class Hotwords:
    @property
    def warning(self) -> str: ...

class BatchHotwords:
    @property
    def warning(self) -> str: ...

class Decoder:
    def __init__(self, spec: DecoderSpec, similar: Decoder | None, /) -> None: ...
    @staticmethod
    def read(file: Container, /) -> Decoder: ...
    def spec(self) -> DecoderSpec: ...
    @property
    def direction(self) -> Direction: ...
    def covering_k(self) -> int: ...
    def warnings(self) -> list[str]: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: bytes, /) -> None: ...
    def compile_hotwords(self, hotwords: list[_HotwordRow], /) -> Hotwords | None: ...
    def compile_for_batch(
        self, hotwords: list[_HotwordRow], by_item: list[list[_HotwordRow]] | None, /
    ) -> BatchHotwords: ...
    def decode(self, emissions: _Input, hotwords: Hotwords | None, /) -> Result: ...
    def decode_nbest(
        self, emissions: _Input, n: int, hotwords: Hotwords | None, /
    ) -> list[Result]: ...
    def decode_list(
        self,
        batch: list[_Input],
        lengths: list[int] | None,
        nbest: int | None,
        hotwords: BatchHotwords,
        threads: int,
        /,
    ) -> list[list[Result]]: ...
    def decode_padded(
        self,
        batch: _Input,
        lengths: list[int] | None,
        nbest: int | None,
        hotwords: BatchHotwords,
        threads: int,
        /,
    ) -> list[list[Result]]: ...

# results_binding.cc

class Result:
    text: str
    score: float
    acoustic_score: float
    lm_score: float
    hotword_score: float
    warning: str
    labels: list[int]
    tokens: list[tuple[str, int, int, float]]
    words: list[tuple[str, int, int, float]]
    spellings: list[bytes]
    joiner: str
    discards: list[tuple[int, float]]

class Partial:
    warning: str
    silent_frames: int
    def text(self) -> str: ...
    def stable(self) -> str: ...
    def new_words(self) -> list[tuple[str, int, int, float]]: ...

class Stream:
    def __init__(
        self, decoder: Decoder, hotwords: Hotwords | None, flush_after: int | None, /
    ) -> None: ...
    def flush(self) -> Partial: ...
    def feed(self, chunk: _Input, /) -> Partial: ...
    def finish(self) -> Result: ...

# text_binding.cc

BLANK_NAMES: tuple[str, ...]

def is_unspaced(code: int, /) -> bool: ...
def is_spoken(word: str, /) -> bool: ...
def caseless(text: str, /) -> str: ...
def in_lower_case(text: str, /) -> str: ...

class CharacterKind(enum.Enum):
    letter = 0
    mark = 1
    digit = 2
    punctuation = 3
    symbol = 4
    space = 5
    other = 6

def kind_of(code: int, /) -> CharacterKind: ...

class Keys:
    def __init__(self, labels: Labels, fold_case: bool, /) -> None: ...
    @property
    def has_pieces(self) -> bool: ...
    @property
    def break_follows(self) -> bool: ...
    def spellings(self) -> list[bytes]: ...
    def specials(self) -> list[bool]: ...
    def of_labels(self) -> list[bytes]: ...
    def of_word(self, word: str, /) -> tuple[bytes, bool, bytes]: ...
    def write(self, text: str, /) -> tuple[str, bool]: ...
    def fold_word(self, word: str, /) -> str: ...
    def spell_word(
        self, word: str, /
    ) -> list[tuple[str, bytes, tuple[int, ...], bool]]: ...
    def spell_phrase(self, phrase: str, /) -> list[str]: ...

# alignment_binding.cc

class Script:
    def __init__(
        self,
        text: bytes,
        optional: list[int],
        gaps: list[int],
        breaks: list[int],
        skips: list[tuple[int, int, float]],
        /,
    ) -> None: ...

class AlignmentEffort:
    exact_cells: int
    cells_per_frame: int

def align(
    keys: Keys,
    script: Script,
    emissions: _Input,
    input_type: InputType,
    effort: AlignmentEffort,
    /,
) -> tuple[
    list[tuple[int, int, int, float, int, int]],
    list[tuple[int, int, int, float]],
    float,
    bool,
    int,
    tuple[int, float],
]: ...
def find_mismatches(
    keys: Keys, script: Script, emissions: _Input, input_type: InputType, /
) -> list[tuple[int, int, int, int, int, bool]]: ...

class Lattice:
    def contents(self) -> tuple[Any, ...]: ...

def lattice(
    decoder: Decoder, matrix: Any, hotwords: Hotwords | None, /
) -> tuple[Result, Lattice]: ...

class Finder:
    def __init__(
        self,
        decoder: Decoder,
        rows: list[Any],
        patterns: list[tuple[Regex, bool, bool]],
        /,
    ) -> None: ...
    @property
    def warning(self) -> str: ...
    def pays(self, rows: list[Any], /) -> list[bool]: ...
    def find(
        self, decoder: Decoder, matrix: Any, threshold: float, most_lag: float, /
    ) -> tuple[
        Result, list[tuple[int, int, int, float]], list[tuple[str, int, int, float]]
    ]: ...

# direction_binding.cc

def in_best_order(
    decoder: Decoder, matrix: _Input, hotwords: Hotwords | None, /
) -> tuple[tuple[Any, ...], tuple[Any, ...], str]: ...
def in_likely_orders(decoder: Decoder, matrix: _Input, /) -> list[tuple[Any, ...]]: ...
