"""The plain prefix search, as an oracle for inputs too long to enumerate."""

import collections
import math

from tests.support import oracle

NOTHING = -math.inf


def add(a, b):
    if a < b:
        a, b = b, a
    return a if b == NOTHING else a + math.log1p(math.exp(b - a))


def prefix_search(emissions, blank, width, bias=lambda labels: 0.0):
    """Returns {labels: acoustic score} for the last beam.

    Only `width` prunes. Prefixes are ranked by their score plus `bias(labels)`.
    """
    beam = {(): (0.0, NOTHING)}  # Ending in a blank, and in the last label.
    for frame in oracle.log_softmax(emissions).tolist():
        on_blank = collections.defaultdict(lambda: NOTHING)
        on_label = collections.defaultdict(lambda: NOTHING)
        for prefix, (after_blank, after_label) in beam.items():
            either = add(after_blank, after_label)
            on_blank[prefix] = either + frame[blank]
            for label, score in enumerate(frame):
                if label == blank:
                    continue
                longer, before = (*prefix, label), either
                if prefix[-1:] == (label,):
                    # The label lasts, or comes again after a blank.
                    on_label[prefix] = add(on_label[prefix], after_label + score)
                    before = after_blank
                on_label[longer] = add(on_label[longer], before + score)
        ranks = {
            prefix: add(on_blank[prefix], on_label[prefix]) + bias(prefix)
            for prefix in [*on_blank, *on_label]
        }
        best = sorted(ranks, key=ranks.get, reverse=True)[:width]
        beam = {x: (on_blank[x], on_label[x]) for x in best if ranks[x] > NOTHING}
    return {prefix: add(*ends) for prefix, ends in beam.items()}
