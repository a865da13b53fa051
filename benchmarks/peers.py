"""Runs the decoder and its peers in turn on a data folder; writes tables and a plot."""

import argparse
import contextlib
import dataclasses
import functools
import importlib
import itertools
import logging
import math
import pathlib
import tempfile
from collections.abc import Callable, Iterator

from benchmarks import contenders, data, measure, peer_environment
from benchmarks.contenders import MODEL_PRUNING, PLAIN_PRUNING, ModelFiles, Run
from tensorflow_addons_like import ctc

_OURS = "this decoder"
_HEADER = [
    "Set",
    "Beam",
    "Peer",
    "Peer, k frames/s",
    "Ours",
    "Ratio",
    "Peer, WER",
    "Ours",
]


@dataclasses.dataclass
class Point:
    """One decoder at one setting."""

    dataset: str
    decoder: str
    beam: int
    frames_per_second: float
    word_error_rate: float


def _race(
    dataset: data.DataSet, beam: int, runs: dict[str, Run], rounds: int
) -> list[Point]:
    texts: dict[str, list[str]] = {}

    def run(name: str) -> None:
        texts[name] = runs[name]()

    times = measure.best_times([functools.partial(run, name) for name in runs], rounds)
    return [
        Point(
            dataset.name,
            name,
            beam,
            dataset.frames / seconds,
            dataset.word_error_rate(texts[name]),
        )
        for name, seconds in zip(runs, times, strict=True)
    ]


def _rows(points: list[Point], with_errors: bool = True) -> Iterator[list[object]]:
    """Sets each peer beside the first point, which is ours."""
    ours, *peers = points
    for peer in peers:
        yield [
            ours.dataset,
            ours.beam,
            peer.decoder,
            *(f"{point.frames_per_second / 1e3:,.0f}" for point in (peer, ours)),
            f"{ours.frames_per_second / peer.frames_per_second:.2f}x",
            *(f"{p.word_error_rate:.2f}" if with_errors else "" for p in (peer, ours)),
        ]


def _with_model(
    dataset: data.DataSet, files: ModelFiles, model: ctc.LanguageModel, beam: int
) -> dict[str, Run]:
    decoder = ctc.Decoder(dataset.labels, lm=model)
    like = contenders.pyctcdecode_like
    return {
        _OURS: contenders.ours(dataset, decoder, beam_width=beam, **MODEL_PRUNING),
        "ctc-beam-decoder": like("ctc_beam_decoder", dataset, files, beam),
        "pyctcdecode": like("pyctcdecode", dataset, files, beam),
        "flashlight, lexicon": contenders.flashlight_lexicon(dataset, files, beam),
    }


def _equal_weight_rows(
    sets: list[data.DataSet], arpa: pathlib.Path, model: ctc.LanguageModel, rounds: int
) -> Iterator[list[object]]:
    """Both decoders get our default weights, and then both the peer's best."""
    for dataset in sets:
        files = ModelFiles(arpa, dataset.labels_with_empty_blank())
        decoder = ctc.Decoder(dataset.labels, lm=model)
        defaults = decoder.options["lm_weight"], decoder.options["word_bonus"]
        for weights, beam in itertools.product(
            (defaults, contenders.peer_weights(dataset)), (10, 100)
        ):
            options = {"lm_weight": weights[0], "word_bonus": weights[1]}
            runs = {
                _OURS: contenders.ours(
                    dataset, decoder, beam_width=beam, **options, **MODEL_PRUNING
                ),
                f"ctc-beam-decoder, both at {weights}": contenders.pyctcdecode_like(
                    "ctc_beam_decoder", dataset, files, beam, weights
                ),
            }
            yield from _rows(_race(dataset, beam, runs, rounds))


def _without_model(dataset: data.DataSet, beam: int) -> dict[str, Run]:
    decoder = ctc.Decoder(dataset.labels, beam_width=beam)
    return {
        f"{_OURS}, no model": contenders.ours(dataset, decoder, **PLAIN_PRUNING),
        "fast-ctc-decode": contenders.fast_ctc_decode(dataset, beam),
    }


def _large_alphabet_rows(dataset: data.DataSet, rounds: int) -> Iterator[list[object]]:
    decoder = ctc.Decoder(dataset.labels, beam_width=10, beam_margin=5)
    runs = {
        _OURS: contenders.ours(
            dataset, decoder, label_selection_size=5, label_selection_margin=-1
        ),
        "flashlight, lexicon-free": contenders.flashlight_lexicon_free(
            dataset, 10, 5, 5
        ),
        "numpy.argmax": lambda: [str(item.argmax(1)[0]) for item in dataset.emissions],
    }
    return _rows(_race(dataset, 10, runs, rounds), with_errors=False)


def _model_file_rows(
    arpa: pathlib.Path, compiled: pathlib.Path, rounds: int
) -> list[list[str]]:
    kenlm = importlib.import_module("kenlm")
    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    load = functools.partial(ctc.LanguageModel.load, progress=False)
    theirs, parsing, opening = measure.best_times(
        [
            lambda: kenlm.Model(str(arpa), config),
            lambda: load(arpa),
            lambda: load(compiled, mmap=True),
        ],
        rounds,
    )
    return [
        ["KenLM reads the plain ARPA file", f"{theirs:.3f} s", ""],
        ["We read it", f"{parsing:.3f} s", f"{theirs / parsing:.1f}x"],
        ["We map the compiled file", f"{opening:.4f} s", f"{theirs / opening:.0f}x"],
        ["The compiled file's size", f"{compiled.stat().st_size / 1e6:.1f} MB", ""],
    ]


def _sentence_score_row(
    arpa: pathlib.Path, model: ctc.LanguageModel, texts: list[str]
) -> list[str]:
    oracle = importlib.import_module("kenlm").Model(str(arpa))
    worst = max(
        abs(model.score(t) / (oracle.score(t) * math.log(10)) - 1) for t in texts
    )
    return [
        f"Largest relative gap to KenLM's score, {len(texts)} sentences",
        f"{worst:.1e}",
        "",
    ]


def _plot(points: list[Point], path: pathlib.Path) -> None:
    figures = importlib.import_module("matplotlib.figure")
    names = list(dict.fromkeys(point.dataset for point in points))
    figure = figures.Figure(figsize=(5.5 * len(names), 4.6), layout="constrained")
    for axes, name in zip(
        figure.subplots(1, len(names), squeeze=False)[0], names, strict=True
    ):
        for decoder in dict.fromkeys(point.decoder for point in points):
            curve = sorted(
                (p.beam, p.frames_per_second, p.word_error_rate)
                for p in points
                if (p.dataset, p.decoder) == (name, decoder)
            )
            beams, speeds, errors = zip(*curve, strict=True)
            axes.plot(speeds, errors, "o-", label=decoder, markersize=4)
            axes.annotate(
                beams[-1],
                (speeds[-1], errors[-1]),
                (-4, 4),
                textcoords="offset points",
                ha="right",
                fontsize=8,
            )
        axes.set(
            title=name,
            xscale="log",
            xlabel="frames a second, one thread",
            ylabel="word error rate, %",
        )
        axes.grid(alpha=0.3)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=3
    )
    figure.savefig(path, dpi=100)


def _report(
    folder: pathlib.Path, beams: list[int], rounds: int, scratch: pathlib.Path
) -> list[Point]:
    sets = data.load_sets(folder)
    speech = [dataset for dataset in sets if dataset.name in data.SPEECH]
    points: list[Point] = []

    def speech_rows(make: Callable[..., dict[str, Run]]) -> Iterator[list[object]]:
        for dataset in speech:
            for beam in beams:
                race = _race(dataset, beam, make(dataset, beam=beam), rounds)
                points.extend(race)
                yield from _rows(race)

    measure.print_table("Speech, no model", _HEADER, speech_rows(_without_model))
    measure.print_table(
        "A large alphabet",
        _HEADER,
        (
            row
            for s in sets
            if len(s.labels) > 1000 and s.frame_rate is None
            for row in _large_alphabet_rows(s, rounds)
        ),
    )
    if not speech:
        return points
    arpa, compiled = data.plain_model(folder, scratch), scratch / "model.lm"
    ctc.LanguageModel.load(arpa).save(compiled)
    model = ctc.LanguageModel.load(compiled)
    with_model = functools.partial(
        _with_model,
        files=ModelFiles(arpa, speech[0].labels_with_empty_blank()),
        model=model,
    )
    measure.print_table("Speech with the model", _HEADER, speech_rows(with_model))
    spoken = [s for s in sets if s.name in data.SPEECH + data.PIECES]
    measure.print_table(
        "Equal weights", _HEADER, _equal_weight_rows(spoken, arpa, model, rounds)
    )
    rows = _model_file_rows(arpa, compiled, rounds)
    rows.append(
        _sentence_score_row(arpa, model, data.sentences(folder) or speech[0].references)
    )
    measure.print_table("The model's file", ["", "Measured", "Against KenLM"], rows)
    return points


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    parser.add_argument(
        "output", type=data.user_path, help="for peers.md and peers.png"
    )
    parser.add_argument("--beams", type=int, nargs="+", default=[3, 10, 100])
    parser.add_argument("--rounds", type=int, default=2, help="turns for each decoder")
    arguments = parser.parse_args()
    peer_environment.activate()
    logging.getLogger("pyctcdecode").setLevel(logging.ERROR)
    arguments.output.mkdir(parents=True, exist_ok=True)
    tables = arguments.output / "peers.md"
    print(f"Writing {tables}", flush=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        open(tables, "w", encoding="utf-8") as file,
        contextlib.redirect_stdout(file),
    ):
        points = _report(
            arguments.folder, arguments.beams, arguments.rounds, pathlib.Path(scratch)
        )
    print(tables.read_text("utf-8"))
    if points:
        _plot(points, arguments.output / "peers.png")


if __name__ == "__main__":
    main()
