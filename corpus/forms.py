"""The forms of a corpus's pages. The REST API and `hatan batch` take their help from them too."""

from typing import cast
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict

from core.errors import Refusal
from corpus.actions import LARGEST_SEED, MOST_BATCHES
from corpus.fields import parse_conditions
from corpus.queries import Search


class SplitForm(forms.Form):
    count = forms.IntegerField(
        label="Batches", min_value=1, max_value=MOST_BATCHES, initial=5, help_text="How many batches to make."
    )
    per_system = forms.IntegerField(
        label="Dialogues from each system, per batch", min_value=1, required=False,
        help_text="By default each batch takes as many from each system as the smallest system allows.",
    )  # fmt: skip
    use_all = forms.BooleanField(
        label="Use every dialogue", required=False,
        help_text="No dialogue is left over, and each batch has the systems in the corpus's own proportions.",
    )  # fmt: skip
    seed = forms.IntegerField(
        min_value=0, max_value=LARGEST_SEED, initial=0, help_text="The same seed gives the same batches."
    )


SPLIT_HELP = {name: str(field.help_text) for name, field in SplitForm.base_fields.items()}


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    system = forms.CharField(required=False, strip=False)
    batch = forms.CharField(required=False)
    after = forms.IntegerField(required=False, min_value=0, max_value=2**62)
    before = forms.IntegerField(required=False, min_value=0, max_value=2**62)

    def read(self) -> Search:
        """Refuses what it can't read. `where` may be given several times."""
        if not self.is_valid():
            raise Refusal("That search can't be made. Look for up to 200 characters.")
        words = {name: self.cleaned_data[name] for name in ("q", "system", "batch")}
        return Search(**words, where=parse_conditions(cast(QueryDict, self.data).getlist("where")))


def search_query(search: Search) -> str:
    """The query string that `SearchForm` reads back, with its question mark. Empty for no search."""
    given = {name: value for name, value in search._asdict().items() if value}
    return f"?{urlencode(given | {'where': list(map(str, search.where))}, doseq=True)}" if given else ""
