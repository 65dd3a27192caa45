import pytest
from django.db import DataError, connection, transaction

from core import prepared
from core.db import fetch, on_postgres

pytestmark = pytest.mark.django_db
SUM = "SELECT %(a)s + 0, %(a)s * 10 + %(b)s"
FOUND = "SELECT COUNT(*) FROM django_migrations WHERE app = %s AND id > %s"


def test_a_prepared_statement_gives_what_a_plain_one_does_in_one_query(django_assert_num_queries):
    for params in (["auth", 0], ["it's %s $1", 0], ["auth", None]):
        plain = fetch(FOUND, params)
        with django_assert_num_queries(1):
            assert fetch(FOUND, params, prepared=True) == plain
    assert fetch(SUM, {"a": 1, "b": 2}, prepared=True) == [(1, 12)]


def test_statements_are_planned_anew_from_time_to_time(monkeypatch):
    monkeypatch.setattr(prepared, "USES_OF_PLANS", 3)
    for number in range(10):
        assert fetch(f"SELECT %s + {number}", [1], prepared=True) == [(number + 1,)]
        assert fetch(SUM, {"a": number, "b": 0}, prepared=True) == [(number, 10 * number)]
    if on_postgres():
        assert fetch("SELECT COUNT(*) FROM pg_prepared_statements")[0][0] <= 3


def test_a_statement_outlives_a_transaction_that_failed():
    with pytest.raises(DataError), transaction.atomic():
        fetch("SELECT 6 / %s", [0], prepared=True)
        raise DataError  # SQLite divides by zero without one
    assert fetch("SELECT 6 / %s", [2], prepared=True) == [(3,)]


@pytest.mark.django_db(transaction=True)
def test_a_new_connection_prepares_its_own():
    assert fetch(SUM, {"a": 1, "b": 2}, prepared=True) == [(1, 12)]
    connection.close()
    assert fetch(SUM, {"a": 1, "b": 2}, prepared=True) == [(1, 12)]
