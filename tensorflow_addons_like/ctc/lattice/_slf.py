"""Writes a lattice in HTK's Standard Lattice Format."""

import re
from collections.abc import Iterator

from tensorflow_addons_like.ctc.lattice._word_graph import WordGraph

_NO_WORD = "!NULL"


def _escape(word: str) -> str:
    """HTK ends a string at white space, and takes a leading quote for quoting."""
    word = re.sub(r"""\\|^['"!]""", r"\\\g<0>", word)
    return re.sub(
        r"[\s\x00-\x1f]", lambda c: "".join(f"\\{x:03o}" for x in c[0].encode()), word
    )


def lines(
    graph: WordGraph, lm_weight: float, word_bonus: float, frame_rate: float
) -> Iterator[str]:
    """A link scores a + lmscale * l + r, plus wdpenalty if it has a word."""
    # An arc of several words becomes a chain, whose inner nodes come before its end.
    frames = [0]
    names = [0] * (graph.end + 1)
    links = []
    pending: list[tuple[int, str]] = []
    likeliest = -1.0, 0
    for i, arc in enumerate(graph.arcs):
        source = names[arc.source]
        for word in arc.words[:-1]:
            links.append(f"S={source} E={len(frames)} W={_escape(word[0])} a=0 l=0")
            frames.append(max(word[2], frames[source]))
            source = len(frames) - 1
        name = _escape(arc.words[-1][0]) if arc.words else _NO_WORD
        fields = f"W={name} a={arc.acoustic_score:.6f} l={arc.lm_score:.6f}"
        rest = arc.score - arc.acoustic_score - lm_weight * arc.lm_score
        rest -= word_bonus * len(arc.words)
        pending.append((source, fields + f" r={rest:.6f}" * (abs(rest) > 1e-6)))
        end = arc.words[-1][2] if arc.words else 0
        likeliest = max(likeliest, (graph.through[arc.source] * arc.probability, end))
        if i + 1 == len(graph.arcs) or graph.arcs[i + 1].target != arc.target:
            names[arc.target] = len(frames)
            links += [f"S={start} E={len(frames)} {rest}" for start, rest in pending]
            frames.append(max(likeliest[1], *(frames[start] for start, _ in pending)))
            pending, likeliest = [], (-1.0, 0)
    yield "VERSION=1.0"
    yield f"lmscale={lm_weight!r} wdpenalty={word_bonus!r}"
    yield f"N={len(frames)} L={len(links)}"
    yield from (f"I={i} t={frame / frame_rate:.4f}" for i, frame in enumerate(frames))
    yield from (f"J={i} {link}" for i, link in enumerate(links))
