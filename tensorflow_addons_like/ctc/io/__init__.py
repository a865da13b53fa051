"""Reads the files that go with a decoder, and writes its results.

Text files may be UTF-8, UTF-16 or UTF-32, and may be compressed. A file that cannot
be understood raises ValueError, and a doubtful reading gets a warning.
"""

from tensorflow_addons_like.ctc._files import write_atomically
from tensorflow_addons_like.ctc.io._archives import write_emissions
from tensorflow_addons_like.ctc.io._emissions import Item, read_emissions
from tensorflow_addons_like.ctc.io._formats import format_hits, format_result
from tensorflow_addons_like.ctc.io._lexicon import read_lexicon
from tensorflow_addons_like.ctc.io._lines import read_sentences, read_text
from tensorflow_addons_like.ctc.io._patterns import read_patterns
from tensorflow_addons_like.ctc.io._phrases import read_hotwords, read_item_hotwords
from tensorflow_addons_like.ctc.io._pretrained import read_labels
from tensorflow_addons_like.ctc.io._references import References, read_references
from tensorflow_addons_like.ctc.io._scripts import read_script
from tensorflow_addons_like.ctc.io._vocabulary import read_vocabulary

__all__ = [
    "Item",
    "References",
    "format_hits",
    "format_result",
    "read_emissions",
    "read_hotwords",
    "read_item_hotwords",
    "read_labels",
    "read_lexicon",
    "read_patterns",
    "read_references",
    "read_script",
    "read_sentences",
    "read_text",
    "read_vocabulary",
    "write_atomically",
    "write_emissions",
]

# Pickles name a class by its module, which must outlast any rearrangement.
Item.__module__ = References.__module__ = __name__
