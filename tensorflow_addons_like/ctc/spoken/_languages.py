"""The languages that have rules for numbers, and the codes that name them."""

import functools
import re

from tensorflow_addons_like.ctc import _checks

# ISO 639-3, as MMS names its adapters, and a few other codes in use.
_OTHER_CODES = """
    afr:af aka:ak amh:am ara:ar arb:ar aze:az azj:az bel:be bul:bg bos:bs cat:ca ces:cs
    cym:cy dan:da deu:de ewe:ee ell:el eng:en epo:eo spa:es est:et ekk:et fas:fa pes:fa
    prs:fa_AF ful:ff fin:fi tgl:fil tl:fil fao:fo fra:fr gle:ga heb:he iw:he hin:hi
    hrv:hr hun:hu hye:hy ind:id isl:is ita:it jpn:ja kat:ka kaz:kk kal:kl khm:km kor:ko
    kir:ky ltz:lb lao:lo lit:lt lav:lv lvs:lv mkd:mk msa:ms zlm:ms zsm:ms mlt:mt mya:my
    nep:ne npi:ne nld:nl nno:nn nor:no nob:no nb:no pol:pl por:pt que:qu ron:ro rus:ru
    sme:se slk:sk slv:sl sqi:sq srp:sr sun:su swe:sv swa:sw swh:sw tam:ta tha:th tur:tr
    ukr:uk vie:vi zho:zh cmn:zh zul:zu
"""
_ALIASES = dict(pair.split(":") for pair in _OTHER_CODES.split())
_VARIANTS = {
    "latin": "latn",
    "simplified": "hans",
    "traditional": "hant",
    "tw": "hant",
    "hk": "hant",
}


@functools.cache
def known() -> dict[str, str]:
    """The library's names, by their lower case."""
    from unicode_rbnf import RbnfEngine

    return {name.lower(): name for name in RbnfEngine.get_supported_languages()}


def rules_for(language: str) -> str | None:
    """The library's name for a code such as "pt-BR" or "fra", if it has one."""
    base, *rest = re.split("[-_]", language.strip().lower())
    base = _ALIASES.get(base, base).lower()
    names = [*(f"{base}_{_VARIANTS.get(part, part)}" for part in rest), base]
    return next((known()[name] for name in names if name in known()), None)


def checked(language: str) -> str:
    """`rules_for`, with an error in place of None."""
    name = rules_for(_checks.string("language", language))
    if name is None:
        raise ValueError(
            f"there are no rules for numbers in the language {language!r}; "
            f"the known ones are {', '.join(known().values())}"
        )
    return name
