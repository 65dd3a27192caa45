"""What the server sends for a link."""

import re
from pathlib import Path

import polib
import pytest
from django.conf import settings

from crowd.models import Participant
from tests.annotation.rounds import link_to
from tests.support.study import make_corpus, make_round

TEMPLATES, STATIC = settings.ASSETS_DIR / "templates/annotation/worker", settings.ASSETS_DIR / "static"
CATALOGUE = Path(__file__).parents[2] / "annotation/locale/ja/LC_MESSAGES/django.po"


def test_the_page_has_a_strict_policy_and_gives_nothing_away(db, client, django_assert_num_queries):
    url = link_to(make_round("secret-round", corpus=make_corpus("secret-corpus", subsets=["secret-bot"])))
    client.get(url)
    with django_assert_num_queries(2):
        response = client.get(url)
    policy = response["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and "*" not in policy
    assert response["Referrer-Policy"] == "no-referrer" and not response.cookies
    assert "secret" not in response.text and not Participant.objects.exists()


def test_the_language_is_the_postings(db, client):
    japanese = client.get(link_to(make_round("ja", taxonomy="td", language="ja")), headers={"Accept-Language": "en"})
    assert '<html lang="ja">' in japanese.text and "モデルによる翻訳" in japanese.text and "再構成" in japanese.text
    english = client.get(link_to(make_round("en")), headers={"Accept-Language": "ja"})
    assert '<html lang="en">' in english.text and "model-translated" not in english.text


@pytest.mark.parametrize(("language", "words"), [("en", "This link is not valid"), ("ja", "このリンクは無効です")])
def test_an_unknown_link_is_explained(db, client, language, words):
    response = client.get("/w/nothing/", headers={"Accept-Language": language})
    assert response.status_code == 404 and words in response.text


def test_script_and_style_stay_under_100_kb(db, client):
    """Uncompressed, and for labelling and chatting together."""
    linked = re.findall(r'"/static/([^"]+)"', client.get(link_to(make_round(taxonomy="td"))).text)
    files = {STATIC / name for name in linked} | set((STATIC / "annotation").iterdir())
    assert sum(file.stat().st_size for file in files) < 100_000


def test_the_japanese_catalogue_is_complete_and_compiled():
    sources = "".join(file.read_text() for file in TEMPLATES.iterdir())
    used = [text for _, text in re.findall(r"""{% translate (["'])(.*?)\1 %}""", sources)]
    assert len(used) == len(re.findall(r"{% (?:block)?trans", sources))
    translated = {entry.msgid: entry.msgstr for entry in polib.pofile(CATALOGUE).translated_entries()}
    assert set(translated) == set(used)
    assert {entry.msgid: entry.msgstr for entry in polib.mofile(str(CATALOGUE.with_suffix(".mo")))} == translated
    for english, japanese in translated.items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", japanese)), english
