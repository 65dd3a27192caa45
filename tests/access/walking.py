"""Finding every URL, and requesting one without leaving a trace."""

import json
import re
from collections import Counter, deque
from html.parser import HTMLParser
from urllib.parse import parse_qs, quote, urlencode, urljoin, urlsplit

from django.apps import apps
from django.db import transaction
from django.urls import URLResolver, get_resolver, resolve

from tests.access.arguments import path_arguments, query_arguments

# Routes that stand for no object of Hatan's.
_FIXED = {
    "unknown": "/api/nothing/",
    "admin:catch_all_view": "/admin/nothing/",
    "admin:app_list": "/admin/annotation/",
    "admin:view_on_site": "/admin/r/0/0/",
}
_VISITS_OF_A_KIND = 2


def every_route(patterns=None, prefix="", namespace=""):
    """(name, route) of each URL."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from every_route(entry.url_patterns, route, f"{entry.namespace}:" if entry.namespace else namespace)
        else:
            yield namespace + (entry.name or entry.lookup_str.rpartition(".")[2]), route


def path_to(world, name, route):
    if name.startswith("admin:annotation_"):
        rows = apps.get_model("annotation", name.split("_")[1]).objects
        return "/" + route.replace("<path:object_id>", str(rows.last().pk))
    if name in _FIXED:
        return _FIXED[name]
    arguments, query = path_arguments(world, name, route), query_arguments(world, name)
    path = re.sub(r"<\w+:(\w+)>", lambda match: quote(str(arguments[match[1]]), safe=""), route)
    return f"/{path}?{urlencode(query)}".removesuffix("?")


def request(client, method, path, body=None):
    """Whatever it changes is rolled back. `body` is the whole reply as text, and `outcome` its status in words."""
    client.raise_request_exception = False
    cookies = client.cookies.output(attrs=[], header="", sep=";")
    with transaction.atomic():
        form = urlsplit(path).query if method == "POST" and path.startswith("/admin/") else ""
        sent = (json.dumps(body), "application/json") if body else (form, "application/x-www-form-urlencoded")
        reply = client.generic(method, path, *sent)
        content = b"".join(reply.streaming_content) if reply.streaming else reply.content
        reply.body = content.decode(errors="replace")
        reply.outcome = f"{reply.status_code} {reply.exc_info[1]!r}" if reply.exc_info else str(reply.status_code)
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.load(cookies)
    return reply


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.names, self.links = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.names |= {tag, *(name for name, _ in attributes)}
        self.links += [value for name, value in attributes if name == "href" and tag == "a" and value]


def crawl(client, paths):
    """(path, the page that links to it, reply) for `paths` and all that they lead to, a few of each kind."""
    queue, seen, visits = deque((path, None) for path in paths), set(), Counter()
    while queue:
        path, referrer = queue.popleft()
        if path in seen or visits[kind := _kind(path)] == _VISITS_OF_A_KIND:
            continue
        seen.add(path)
        visits[kind] += 1
        reply = request(client, "GET", path)
        is_markup = re.match("text/html|image/svg", reply.get("Content-Type", ""))
        reply.page = Page(reply.body if is_markup else "")
        yield path, referrer, reply
        for link in [*reply.page.links, reply.get("Location", "")]:
            url = urlsplit(urljoin(path, link))
            if not url.netloc and url.path.startswith("/admin/"):
                queue.append((url._replace(fragment="").geturl(), path))


def _kind(path):
    url = urlsplit(path)
    match = resolve(url.path)
    subjects = [match.kwargs.get(name) for name in ("round_id", "posting_id", "job_id", "participant_id")]
    return match.view_name, *subjects, *sorted(parse_qs(url.query))
