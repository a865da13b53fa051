"""`tfal align`: when each word of a known text was spoken."""

import argparse

from tensorflow_addons_like.cli import _flags, _pipeline, _report, _text
from tensorflow_addons_like.cli._emissions import Item
from tensorflow_addons_like.cli._references import References
from tensorflow_addons_like.ctc import _native


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _flags.add_input(parser)
    texts = parser.add_mutually_exclusive_group(required=True)
    texts.add_argument("--refs", metavar="FILE", help="an id and its text on each line")
    texts.add_argument("--text", metavar="FILE", help="the whole text of a single item")
    parser.add_argument(
        "--strict",
        action="store_true",
        help="fail an item if a word cannot be spelled or a passage is missing",
    )
    parser.add_argument(
        "--free-ends",
        action="store_true",
        help="let the audio begin and end with speech that the text lacks",
    )
    _pipeline.add_arguments(parser, default_format="ctm")


def run(args: argparse.Namespace) -> int:
    _pipeline.check_arguments(args)
    references = None if args.refs is None else References(args.refs)
    whole_text = "" if references else " ".join(_text.read_lines(args.text))
    if not references and not whole_text.strip():
        raise ValueError(f"{args.text}: there is no text")
    decoder = _flags.make_decoder(args)

    def align(item: Item) -> _pipeline.Outcome:
        # Python's warnings would not say which thread's item they are about.
        result, warnings = decoder._align_quietly(
            item.emissions,
            references[item.id] if references else whole_text,
            args.strict,
            args.free_ends,
        )
        lost = [
            word.text
            for word in result.words
            if not word.aligned and _native.is_spoken(word.text)
        ]
        if lost:
            warnings.append(
                f"the times of {_report.count(len(lost), 'word')} are only a guess "
                f"from the neighbours: {_text.quote(' '.join(lost))}"
            )
        return _pipeline.Outcome(result, warnings=warnings)

    status = _pipeline.run(args, decoder, "Aligning", align)
    if references and status == 0 and not args.id:
        references.warn_of_unused()
    return status
