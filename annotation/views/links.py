import re

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_safe

from annotation.views.worker import unknown_link
from crowd.models import Link


@require_safe
def pasted(request: HttpRequest, address: str) -> HttpResponse:
    """A link that came with the end of its sentence, such as a trailing "。", leads to the link itself."""
    code = re.split(r"[^0-9a-z]", address)[0]
    if not Link.objects.filter(code=code).exists():
        return unknown_link(request)
    query = request.GET.urlencode()
    return redirect(reverse("annotation:enter", args=[code]) + (f"?{query}" if query else ""))
