"""Writes the text of `ErrorRates.report`."""

import collections
import itertools
from collections.abc import Iterable, Iterator, Sequence

from tensorflow_addons_like.ctc import _text
from tensorflow_addons_like.ctc.tuning import _columns, _edits
from tensorflow_addons_like.ctc.tuning._edits import Errors, Pair, Step
from tensorflow_addons_like.ctc.tuning._hotword_counts import Key

_ROW_NAMES = ("  ref:  ", "  text: ", "        ")
_ROOM = 100 - len(_ROW_NAMES[0])  # In columns.
_COMMONEST = 20  # Of each kind of edit.
_KINDS = {"S": "Substitutions", "D": "Deletions", "I": "Insertions"}
_LONGEST_WORD = 40  # A longer one is from labels that write no spaces, such as DNA's.

_Cell = tuple[str, str, str]  # One for each of the rows.


def _kind(step: Step) -> str:
    said, written = step
    return "" if said == written else "I" if not said else "D" if not written else "S"


def _has_words(pairs: Sequence[Pair]) -> bool:
    """Whether most of the references' characters stand in words between spaces."""
    words = collections.Counter(x for pair in pairs for x in pair.reference.split())
    balance = 0
    for word, count in words.items():
        is_word = len(word) <= _LONGEST_WORD and not any(map(_text.is_unspaced, word))
        balance += len(word) * (count if is_word else -count)
    return balance >= 0


def _summary(words: Errors, characters: Errors) -> Iterator[str]:
    def row(x: Errors, unit: str) -> tuple[object, ...]:
        rate = f"{x.rate:.2%}" if x.length else "-"
        return rate, x.edits, x.substitutions, x.deletions, x.insertions, x.length, unit

    head = "rate", "errors", "substitutions", "deletions", "insertions", "length", ""
    rows = head, row(words, "words"), row(characters, "characters")
    return _columns.table(rows, numbers=6)


def _hotwords(pairs: Sequence[Pair]) -> Iterator[str]:
    names: dict[Key, str] = {}
    sums: dict[Key, list[int]] = collections.defaultdict(lambda: [0, 0, 0])
    total = [0, 0, 0]
    for key, phrase, *counts in (x for pair in pairs for x in pair.hotwords or ()):
        names.setdefault(key, phrase)
        for i, count in enumerate(counts):
            sums[key][i] += count
            total[i] += count
    yield "Hotwords: hits {}, misses {}, false alarms {}".format(*total)
    if sums:
        order = sorted(sums, key=lambda x: (-sum(sums[x][1:]), -sums[x][0], x))
        head = "hits", "misses", "false alarms", "hotword"
        yield from _columns.table([head, *((*sums[x], names[x]) for x in order)], 3)


def _shown(unit: str) -> str:
    return "␣" if unit == " " else _columns.visible(unit)


def _brief(unit: str) -> str:
    first, *rest = itertools.islice(_columns.pieces(_shown(unit), _LONGEST_WORD), 2)
    return first + "…" * len(rest)


def _confusions(title: str, counts: collections.Counter[Step]) -> Iterator[str]:
    yield f"{title}: {counts.total()}"
    order = sorted(counts, key=lambda step: (-counts[step], step))
    rows: list[tuple[object, ...]] = []
    for step in order[:_COMMONEST]:
        units = [_brief(unit) for unit in step if unit]
        rows.append((counts[step], units[0], *(f"-> {x}" for x in units[1:])))
    if rest := sum(counts[step] for step in order[_COMMONEST:]):
        rows.append((rest, "(all others)", "")[: len(rows[0])])
    yield from (f"  {line}" for line in _columns.table(rows, numbers=1))


def _with_marks_joined(steps: Iterable[Step]) -> list[Step]:
    """Puts accents that are right back on letters that are right."""
    joined: list[Step] = []
    for step in steps:
        is_mark = not _kind(step) and not _columns.width(step[0])
        if is_mark and joined and not _kind(joined[-1]):
            joined[-1] = (joined[-1][0] + step[0],) * 2
        else:
            joined.append(step)
    return joined


def _cells(step: Step) -> Iterator[tuple[int, _Cell]]:
    """Gives widths and cells: several if a word is longer than a line."""
    kind = _kind(step)
    shown = map(_shown if kind else _columns.visible, step)
    sides = [_columns.pieces(side, _ROOM) for side in shown]
    for i, parts in enumerate(itertools.zip_longest(*sides, fillvalue="")):
        width = max(map(_columns.width, parts))
        said, written = (
            _columns.padded(part if unit else "*" * width, width)
            for part, unit in zip(parts, step, strict=True)
        )
        yield width, (said, written, ("" if i else kind).ljust(width))


def _alignment(steps: Iterable[Step], gap: str) -> Iterator[str]:
    lines: list[list[_Cell]] = [[]]
    used = 0
    for width, cell in itertools.chain.from_iterable(map(_cells, steps)):
        if used + width > _ROOM:
            lines.append([])
            used = 0
        lines[-1].append(cell)
        used += width + len(gap)
    for cells in lines:
        for row, name in enumerate(_ROW_NAMES):
            yield (name + gap.join(cell[row] for cell in cells)).rstrip(" ")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _sections(
    words: Errors, characters: Errors, pairs: Sequence[Pair]
) -> Iterator[Iterable[str]]:
    yield _summary(words, characters)
    by_word = _has_words(pairs)
    unit, total = ("word", words) if by_word else ("character", characters)
    split = Pair.words if by_word else Pair.characters
    items = []
    counts: dict[str, collections.Counter[Step]] = {
        kind: collections.Counter() for kind in _KINDS
    }
    for number, pair in enumerate(pairs):
        steps = list(_edits.steps(*split(pair)))
        errors = list(filter(_kind, steps))
        for step in errors:
            counts[_kind(step)][step] += 1
        length = sum(bool(said) for said, _ in steps)
        name = f"item {number}" if pair.id is None else _columns.visible(pair.id)
        head = f"{name}: {_count(len(errors), 'error')} in {_count(length, unit)}"
        cells = steps if by_word else _with_marks_joined(steps)
        lines = "\n".join(_alignment(cells, " " if by_word else "")).rstrip("\n")
        items.append((len(errors), length, head, lines))
    shown = sum(item[0] for item in items), sum(item[1] for item in items)
    if shown != (total.edits, total.length):
        yield ["Some of these counts came without their texts, and are not shown."]
    if not pairs:
        return
    if any(pair.hotwords is not None for pair in pairs):
        yield _hotwords(pairs)
    for kind, title in _KINDS.items():
        yield _confusions(f"{title} of {unit}s", counts[kind])
    yield ["Texts, with the most errors first:"]
    yield from (item[2:] for item in sorted(items, key=lambda item: -item[0]))


def write(words: Errors, characters: Errors, pairs: Sequence[Pair]) -> str:
    return "\n\n".join(map("\n".join, _sections(words, characters, pairs))) + "\n"
