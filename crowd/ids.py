"""Workers' ids, as people type them."""

import unicodedata

from crowd.http import Denial

ID_LENGTH = 200


def clean_id(text: str) -> str:
    """An id as people type it: with stray spaces, in full-width letters, or with invisible marks from a paste."""
    visible = (char for char in unicodedata.normalize("NFKC", text) if unicodedata.category(char) != "Cf")
    cleaned = " ".join("".join(visible).split())
    if len(cleaned) > ID_LENGTH or not cleaned.isprintable():
        raise Denial("bad_id", f"An id must be at most {ID_LENGTH} printable characters.")
    return cleaned


def folded(cleaned: str) -> str:
    """Two ids with the same folded form are one person's."""
    return cleaned.casefold()
