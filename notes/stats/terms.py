"""The terms of a note: its words and pairs of words, in English and Japanese, without a dictionary.

Terms are shown to the researcher, so a Japanese word keeps its ending (答えていない), which the detectors' words drop.
"""

import re
import unicodedata
from itertools import pairwise

LINK = "(link)"
_KANJI, _HIRAGANA, _KATAKANA = "\u3005\u3400-\u9fff", "\u3041-\u309f", "\u30a1-\u30fa\u30fc"
_ENDING = rf"(?:(?![をはがのにともや]|です|から|こと|だ)[{_HIRAGANA}])"
_WORD = re.compile(
    rf"[^\W_{_KANJI}{_HIRAGANA}{_KATAKANA}]+|\?|\(link\)"
    rf"|[{_KATAKANA}]+|[{_KANJI}]{{2,}}"
    rf"|(?:[{_KANJI}][りきちみ](?=[{_KANJI}](?![{_KANJI}])))?[{_KANJI}](?:から(?=[なずん]))?{_ENDING}*"  # 繰り返す
    rf"|(?![をはがのにともやで])[{_HIRAGANA}]{_ENDING}+"
)
_JAPANESE_STEM = re.compile(rf".*[{_KANJI}]")
_JAPANESE_NOT = re.compile("ない|なく|なかっ|ません|ず$")
_JAPANESE_FILLER = re.compile(rf"[{_HIRAGANA}]{{1,3}}|(?:して|され|なって|でき|いる|いう|あり).*|思.?|少し")
_NEGATIONS = frozenset({"not", "no", "never", "too"})
# The usual lists of stop words would also drop "again", "same", "detail" and "off", which tell a kind of error.
_FILLERS = _NEGATIONS | set(
    re.findall(
        r"\w+",
        """the and but for nor yet with from into onto over about than then that this these those there here its his
        her him she they them their you your our who whom whose what which when where why how are was were been being
        has have had does did doing can could will would shall should may might must also any all some such each both
        very just really quite like because while though although however therefore thus only even one other think""",
    )
)
_PIECE = 5  # letters: enough for "irrelevant" to meet "relevance"


def words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).lower()
    text = re.sub(r"https?://[!-~]+", f" {LINK} ", text)
    text = re.sub(r"\b(?:can['’]t|cannot)\b", "can not", text)
    return _WORD.findall(re.sub(r"n['’]t\b", " not", text))


def stem(word: str) -> str:
    """What the forms of a word share. A Japanese verb keeps only whether it is negated."""
    if word.isascii() or not (root := _JAPANESE_STEM.match(word)):
        return word[:12]
    return root[0] + ("ない" if _JAPANESE_NOT.search(word) else "")


def terms(stems: list[str]) -> list[str]:
    """The words, and then each pair of neighbours."""
    return stems + [f"{first} {second}" for first, second in pairwise(stems)]


def pieces(term: str) -> list[str]:
    """The parts by which related words meet. A pair of words is its own only part."""
    if " " in term:
        return [term]
    if _JAPANESE_STEM.match(term):
        return [term, *re.findall(f"[{_KANJI}]", term)]
    marked = f"<{term}>"
    return [marked[start : start + _PIECE] for start in range(max(1, len(marked) - _PIECE + 1))]


def can_tell(term: str) -> bool:
    """Whether a term means something by itself, as "not relevant" does and "of the" does not."""
    first, _, last = term.rpartition(" ")
    return not _is_filler(last) and (not first or first in _NEGATIONS or not _is_filler(first))


def _is_filler(word: str) -> bool:
    is_scrap = word.isdigit() or (len(word) < 3 and word.isascii())
    return is_scrap or word in _FILLERS or bool(_JAPANESE_FILLER.fullmatch(word))
