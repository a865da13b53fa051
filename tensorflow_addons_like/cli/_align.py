"""`tfal align`: when each word of a known text was spoken."""

import argparse
import warnings

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _channels, _flags, _pipeline, _report
from tensorflow_addons_like.cli._items import References


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _flags.add_input(parser)
    texts = parser.add_mutually_exclusive_group(required=True)
    texts.add_argument("--refs", metavar="FILE", help="an id and its text on each line")
    texts.add_argument(
        "--text",
        metavar="FILE",
        help="the text of a single item: prose, or SRT or WebVTT, whose cues are kept",
    )
    parser.add_argument(
        "--keep-lines", action="store_true", help="make a cue of each line of --text"
    )
    parser.add_argument(
        "--strict",
        action="store_true",
        help="fail an item if a word cannot be spelled or a passage is missing",
    )
    parser.add_argument(
        "--free-ends",
        action="store_true",
        help="expect speech that the text lacks at both ends of the audio",
    )
    _pipeline.add_arguments(parser, default_format="ctm")
    # One text has the words of all the speakers, and may be sung or whispered.
    parser.set_defaults(listen="sound", default_channels="mix")


def run(args: argparse.Namespace) -> int:
    if args.channels == "apart":
        raise ValueError(
            "align has one text for all the speakers, so it mixes the channels; leave "
            "out --channels, or give each channel a file and a text of its own"
        )
    if args.keep_lines and args.refs is not None:
        raise ValueError(
            "--keep-lines needs --text, since --refs has only one line for each item"
        )
    _pipeline.check_arguments(args)
    references = None if args.refs is None else References(args.refs)
    whole_text = (
        "" if references else ctc.io.read_script(args.text, keep_lines=args.keep_lines)
    )
    if not references and not whole_text.strip():
        raise ValueError(f"{args.text}: there is no text")
    decoder = _flags.make_decoder(args)
    warnings.simplefilter("always", UserWarning)  # Two items may get the same one.

    def text_of(id: str) -> str:
        return references[id] if references else whole_text

    def align(item: ctc.io.Item) -> _channels.Outcome:
        result = decoder.align(
            item.emissions,
            text_of(item.id),
            strict=args.strict,
            free_ends=args.free_ends,
        )
        # Notes, names and whatever else was not spoken get no frames.
        lost = [x.text for x in result.words if not x.aligned and x.start < x.end]
        if lost:
            shown = " ".join(lost)
            _report.warn(
                f"the times of {_report.count(len(lost), 'word')} are only a guess "
                f"from the neighbours: {shown[:40] + '...' * (len(shown) > 40)!r}"
            )
        return _channels.Outcome({0: _channels.Part(result)})

    def note(id: str, texts: object) -> None:
        if references:
            references.note_use(id)

    status = _pipeline.run(args, decoder, "Aligning", align, note, text_of)
    if references and status == 0 and not args.id:
        references.warn_of_unused()
    return status
