import random
import re
import shutil
import string
import subprocess

import pytest

from core.tables import Column, Noted, Table, Undefined, whole_number


def compiled(folder, tables, points=10):
    """Fails unless pdflatex sets each table's LaTeX inside the page of an article. Gives the number of pages."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    body = "".join(f"\\typeout{{TABLE {name}}}\n{latex}\\clearpage\n" for name, latex in tables.items())
    head = f"\\documentclass[{points}pt]{{article}}\\usepackage{{booktabs,longtable}}"
    (folder / "paper.tex").write_text(f"{head}\n\\begin{{document}}\n{body}\\end{{document}}\n")
    for _ in range(2):  # longtable learns its widths in the first run
        run = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=folder, capture_output=True, input=b"")
    log = (folder / "paper.log").read_text(errors="replace")
    assert run.returncode == 0, log[-1500:]
    assert not {part.split()[0]: part[:300] for part in log.split("TABLE ") if re.search("Overfull|too large", part)}
    return int(re.search(r"\((\d+) pages?", log)[1])


def test_a_table_keeps_text_as_text():
    table = Table(
        "κ & more",
        [Column("Name"), Column("Value", "{:.1f}".format)],
        [["[a]_\\input{x}\n50%", -0.25], ["b", Undefined("None.")]],
    )
    assert r"{[}a{]}\_\textbackslash{}input\{x\} 50\% & -0.2 \\" in table.as_latex()
    assert r"\caption{$\kappa$ \& more. Undefined: None.}" in table.as_latex()
    assert table.as_csv().endswith('50%",-0.25,\r\nb,,None.\r\n')


def test_a_note_stands_beneath_its_value_and_stays_out_of_files():
    table = Table("Runs", [Column("Run"), Column("Turns", whole_number)], [["雑談", Noted(1200, "900 to 1,500")]])
    assert table.as_text().split("\n")[2:] == ["  雑談           1,200", "          900 to 1,500"]
    assert "900" not in table.as_csv() + table.as_latex()


def test_a_wide_table_is_cut_into_panels_that_keep_the_keys_and_the_intervals():
    figures = [Column(name, whole_number, is_tied=name != "Figure") for name in ("Figure", "from", "to") * 9]
    table = Table("Wide", [Column("Key"), *figures], [["row", *range(1000, 1027)]])
    rows = [line.removesuffix(r" \\").split(" & ") for line in table.as_latex().split("\n") if line.startswith("row")]
    assert len(rows) > 1 and all(len(row) % 3 == 1 for row in rows)
    assert [cell for row in rows for cell in row[1:]] == [f"{n:,}" for n in range(1000, 1027)]


def random_table(rng):
    def text(most):
        letters = rng.choice([string.ascii_letters + " " * 9, string.printable + "κα×−→é", "W", "mo "])
        return "".join(rng.choices(letters, k=rng.randrange(most)))

    def column():
        most = rng.choice([4, 12, 60, 300])
        if rng.random() < 0.3:
            return Column(text(30)), lambda: text(most)
        return Column(text(rng.choice([5, 40])), whole_number), lambda: rng.randrange(10 ** min(most, 7))

    columns, makers = zip(*(column() for _ in range(rng.choice([1, 2, 4, 7, 20]))), strict=True)
    rows = [[make() for make in makers] for _ in range(rng.choice([0, 3, 26, 45]))]
    return Table(text(120), list(columns), rows, text(300), keys=min(rng.choice([1, 2]), len(columns)))


@pytest.mark.slow
@pytest.mark.parametrize("points", [10, 11, 12])
def test_any_table_fits_the_page(tmp_path, points):
    rng = random.Random(points)
    tables = {n: random_table(rng).as_latex() for n in range(20)}
    tables["tall"] = Table("Tall", [Column("Who"), Column("Why")], [["a", "because " * 900]]).as_latex()
    assert compiled(tmp_path, tables, points) > len(tables)
