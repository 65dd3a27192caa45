import pytest

from taxonomy.models import Version
from tests.agreement.rounds import flow_answer, random_votes, reported_round
from tests.core.test_tables import compiled
from tests.support.commands import hatan

pytestmark = [pytest.mark.usefixtures("db"), pytest.mark.slow]


def test_every_table_of_a_study_fits_an_article_page(tmp_path):
    people = [f"worker-{n:024}" for n in range(6)]
    parts = {"subsets": ("CIC", "IRIS", "TickTock", "YI"), "groups": dict.fromkeys(people[:3], "professionals")}
    for name in ("breakdown", "td", "bu@1", "bu@2", "integrated"):
        scheme = Version.objects.named(name).scheme
        votes = random_votes(" ".join(scheme.codes), annotators=people, turns=80)
        if scheme.flow:
            votes = {who: [flow_answer(scheme, code) for code in codes] for who, codes in votes.items()}
        reported_round(votes, name.replace("@", "-round-"), taxonomy=name, **parts)
        hatan("report", name.replace("@", "-round-"), "--save", tmp_path / name)
    hatan("report", "td", "--pair", *people[:2], "--save", tmp_path / "pair")
    hatan("compare", "bu-round-1", "bu-round-2", "--save", tmp_path / "compare")
    hatan("history", "bu", "integrated", "--save", tmp_path / "history")

    tables = {f"{file.parent.name}/{file.stem}": file.read_text() for file in sorted(tmp_path.glob("*/*.tex"))}
    assert {"td/questions", "td/main-confusion", "pair/pair", "compare/difference", "history/history"} < set(tables)
    assert "longtable" in tables["td/turns"] and "longtable" not in tables["history/history"]
    assert compiled(tmp_path, tables) > len(tables)
