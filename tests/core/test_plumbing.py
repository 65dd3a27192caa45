import threading

import pytest
from django.db import IntegrityError, connection
from hypothesis import given
from hypothesis import strategies as st

from core.bulk import delete_rows, insert_rows
from core.db import snapshot
from core.errors import Refusal
from core.fields import check_name
from core.markdown import render_markdown
from core.tables import escape_cell, unescape_cell
from corpus.models import Corpus, Dialogue


@given(st.text(alphabet="'=+-@ \t\r\na＝"))
def test_escaping_a_cell_is_undone_exactly(text):
    cell = escape_cell(text)
    assert unescape_cell(cell) == text
    assert not cell.lstrip(" ").startswith(("=", "+", "-", "@"))


def test_markup_in_markdown_stays_text():
    html = render_markdown("**a** <script>x</script> [b](javascript:x) ![c](https://example.org/c.png)")
    assert "<strong>a</strong> &lt;script&gt;" in html
    assert "<img" not in html and 'href="javascript' not in html


@pytest.mark.parametrize("name", ["", "a/b", "../a", "a\n", "a ", "~a", "x" * 101, 'a"b'])
def test_a_name_that_would_break_a_url_or_file_is_refused(name):
    with pytest.raises(Refusal, match="can't be the name"):
        check_name(name, "round")


def test_bulk_rows_keep_awkward_text_and_nulls(db, monkeypatch):
    monkeypatch.setattr("core.bulk.CHUNK_ROWS", 2)
    corpus = Corpus.objects.create(name="対話 1.0")
    texts = ["", "\\N", "a\r\nb", '"', "x\n\\.\ny", "%s", "破綻\t"]
    rows = [(corpus.pk, str(n), text, "", None, '{"a": ""}' if n else None) for n, text in enumerate(texts)]
    insert_rows(Dialogue, ["corpus_id", "source_id", "context", "subset", "author_id", "extra"], rows)
    stored = list(Dialogue.objects.order_by("id").values_list("context", "author", "extra"))
    assert stored == [(text, None, {"a": ""} if n else None) for n, text in enumerate(texts)]
    delete_rows(Dialogue.objects.exclude(source_id="0"))
    assert Dialogue.objects.get().source_id == "0"


def test_bulk_chunks_are_committed_in_order_and_a_bad_one_is_reported(transactional_db, monkeypatch):
    monkeypatch.setattr("core.bulk.CHUNK_ROWS", 2)
    corpus = Corpus.objects.create(name="c")
    columns, ids = ["corpus_id", "source_id", "context", "subset"], list("破綻7654321")
    insert_rows(Dialogue, columns, [(corpus.pk, it, "", "") for it in ids])
    assert list(Dialogue.objects.order_by("id").values_list("source_id", flat=True)) == ids

    for bad in (0, 4):
        Dialogue.objects.all().delete()
        rows = [(corpus.pk + (n == bad), str(n), "", "") for n in range(5)]
        with pytest.raises(IntegrityError):
            insert_rows(Dialogue, columns, rows)
        assert Dialogue.objects.count() == bad


def test_a_snapshot_neither_sees_nor_holds_up_a_writer(transactional_db):
    def write():
        Corpus.objects.get_or_create(name="new")
        connection.close()

    with snapshot():
        assert Corpus.objects.count() == 0
        writer = threading.Thread(target=write)
        writer.start()
        writer.join(60)
        assert not writer.is_alive()
        assert Corpus.objects.count() == 0
    assert Corpus.objects.count() == 1
