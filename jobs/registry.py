"""Jobs by name. A row stores the name, so a name never changes, wherever its function moves."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.db.models import Model
from django.utils.module_loading import autodiscover_modules

from core.errors import NotFound

JobFunction = Callable[..., dict[str, Any] | None]
Function = TypeVar("Function", bound=JobFunction)
Row = TypeVar("Row", bound=Model)
_functions: dict[str, JobFunction] = {}


def job(name: str) -> Callable[[Function], Function]:
    """Names a function in an app's `tasks` module, which a worker calls as `function(progress, **params)`.

    It may be started again after a crash, so it must be safe to repeat. It fails by raising, and a `Refusal` is
    shown as it is. It returns JSON, in which "message" and "url" are shown on the job's page.
    """

    def register(function: Function) -> Function:
        if _functions.setdefault(name, function) is not function:
            raise ValueError(f"Two jobs are named {name!r}.")
        return function

    return register


def function_named(name: str) -> JobFunction:
    autodiscover_modules("tasks")
    return _functions[name]


def needed_row(model: type[Row], pk: int) -> Row:
    """For a job's parameter, whose row may be gone by the time that it runs."""
    if row := model._default_manager.filter(pk=pk).first():
        return row
    raise NotFound(f"The {model._meta.verbose_name} that this needs has been deleted.")
