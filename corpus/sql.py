from collections.abc import Iterable

import msgspec
from django.db.models.expressions import RawSQL

from core.db import on_postgres


def id_list(ids: Iterable[int]) -> RawSQL:
    """For `pk__in`. It is one parameter, since SQLite takes only 32,766 and a filter may match more dialogues."""
    listed = msgspec.json.encode(list(ids)).decode()
    if on_postgres():
        return RawSQL("SELECT unnest(%s::bigint[])", [f"{{{listed[1:-1]}}}"])
    return RawSQL("SELECT value FROM json_each(%s)", [listed])
