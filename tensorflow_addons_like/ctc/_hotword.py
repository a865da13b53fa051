"""A hotword with a written form."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


@dataclasses.dataclass(frozen=True)
class Hotword:
    """A phrase to favour, which comes out as it is written here.

    A plain string among the hotwords comes out as the labels write it.

    Attributes:
        phrase: The written form. It is also listened for, if the labels can spell it.
        weight: None is the decoder's `hotword_weight`.
        sounds_like: Other ways in which the model may spell it.
    """

    phrase: str
    weight: float | None = None
    sounds_like: Sequence[str] = ()

    def __post_init__(self) -> None:
        alikes: Any = self.sounds_like
        if isinstance(alikes, str | bytes) or not isinstance(alikes, Iterable):
            raise TypeError(
                f"sounds_like must be a list of strings, not {type(alikes).__name__}"
            )
        object.__setattr__(self, "sounds_like", tuple(alikes))


# In a mapping, a weight that is not None replaces a Hotword's own.
Hotwords = Iterable[str | Hotword] | Mapping[Any, float | None]
