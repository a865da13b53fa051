"""Viterbi's algorithm under a constraint, sharing nothing with the decoder's.

A language is a start state, `step(state, character)`, which gives None where no
text goes on so, and `accepts(state)`.
"""

import functools

import numpy as np

from tests.support import oracle


class Words:
    """Any number of these words. A state is the word so far."""

    start = ""

    def __init__(self, words):
        self.words = set(words)
        self.prefixes = {word[:end] for word in words for end in range(len(word) + 1)}

    def step(self, state, character):
        if character == " ":
            return "" if state in self.words else None
        return state + character if state + character in self.prefixes else None

    def accepts(self, state):
        return state == "" or state in self.words


class Expression:
    """Parts in a row, each `(texts, least, most)`: one of the texts, that often.

    `most` may be None. A state is a set of (part, repeats, rest of a text).
    """

    def __init__(self, *parts):
        self.parts = parts
        self.start = frozenset({(0, 0, "")})
        self.pattern = "".join(
            f"(?:{'|'.join(texts)}){{{least},{most or ''}}}"
            for texts, least, most in parts
        )

    def _choices(self, part, repeats, rest):
        """The same places, but inside a text or past the last part."""
        if rest or part == len(self.parts):
            yield part, repeats, rest
            return
        texts, least, most = self.parts[part]
        if most is None or repeats < most:
            again = min(repeats + 1, most or least)
            yield from ((part, again, text) for text in texts)
        if repeats >= least:
            yield from self._choices(part + 1, 0, "")

    def step(self, state, character):
        places = {
            (part, repeats, rest[1:])
            for place in state
            for part, repeats, rest in self._choices(*place)
            if rest[:1] == character
        }
        return frozenset(places) or None

    def accepts(self, state):
        return any(not x[2] for place in state for x in self._choices(*place))


class AllowedPaths:
    """The paths whose text is in a language. Label 0 is the blank."""

    def __init__(self, language, spellings):
        step = functools.cache(language.step)

        @functools.cache
        def write(state, gap, spelling):
            # A space counts only between two other characters.
            for character in spelling:
                if character == " ":
                    gap = gap and " "
                    continue
                for written in (gap or "").strip("-") + character:
                    if (state := step(state, written)) is None:
                        return None
                gap = "-"
            return state, gap

        cells = [((language.start, None), 0)]
        numbers, edges = {cells[0]: 0}, []
        for source, (place, last) in enumerate(cells):
            for label, spelling in enumerate(spellings):
                after = place if label in (0, last) else write(*place, spelling)
                if after is not None:
                    if (after, label) not in numbers:
                        numbers[after, label] = len(cells)
                        cells.append((after, label))
                    edges.append((numbers[after, label], source))
        targets, self.sources = np.array(sorted(edges)).T
        self.firsts = np.searchsorted(targets, np.arange(len(cells)))
        self.labels = np.array([label for _, label in cells])
        self.ends = np.array([language.accepts(state) for (state, _), _ in cells])

    def best_score(self, emissions):
        scores = np.full(len(self.labels), -np.inf)
        scores[0] = 0
        for frame in oracle.log_softmax(emissions):
            reached = np.maximum.reduceat(scores[self.sources], self.firsts)
            scores = reached + frame[self.labels]
        return scores[self.ends].max(initial=-np.inf)
