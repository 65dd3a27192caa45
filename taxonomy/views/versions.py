"""Pages that show taxonomies and versions. On a draft they carry the editor's controls."""

import re
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from django.db.models import Count, F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from access.models import can_change
from access.pages import admin_page, render_page
from taxonomy.changes import compare
from taxonomy.checks import Problem, gaps
from taxonomy.drawing import flow_svg
from taxonomy.forms.categories import category_page, group_page
from taxonomy.forms.flows import question_page
from taxonomy.forms.parts import language_name
from taxonomy.lineage import Lineage
from taxonomy.manual import manual_document, manual_html, manual_markdown
from taxonomy.models import Taxonomy, Version, digest_of
from taxonomy.queries import version_choices, version_or_404

_SENTENCE_END = re.compile(r"(?<=[。\n])|(?<=[.?!] )")
_MOST_SENTENCES = 200  # the rest of a text is compared as one
_VERSIONS_WITH_CHANGES = 5  # older ones have theirs a click away


@admin_page
def taxonomy_list(request: HttpRequest) -> HttpResponse:
    versions: dict[int, list[Version]] = {}
    for version in Version.objects.select_related("taxonomy").defer("content").order_by("taxonomy__name", "id"):
        versions.setdefault(version.taxonomy_id, []).append(version)
    latest = [max(its, key=lambda it: it.number or 0).pk for its in versions.values()]
    shown = Version.objects.in_bulk(latest)
    rows = [
        {"taxonomy": its[0].taxonomy, "versions": its, "scheme": shown[pk].scheme, "title": shown[pk].title}
        for pk, its in zip(latest, versions.values(), strict=True)
        if pk in shown
    ]
    return render_page(request, "taxonomy/list.html", "Taxonomies", {"rows": rows})


@admin_page
def detail(request: HttpRequest, taxonomy_id: int) -> HttpResponse:
    taxonomy = get_object_or_404(Taxonomy, pk=taxonomy_id)
    found: QuerySet[Version] = taxonomy.versions.annotate(round_count=Count("rounds"))
    versions = list(found.select_related("parent__taxonomy").order_by(F("number").desc(nulls_first=True), "-id"))
    lineage = Lineage()
    lines = {
        it.pk: compare(lineage.parent(it), it, lineage).lines()
        for it in versions[:_VERSIONS_WITH_CHANGES]
        if it.parent_id
    }
    drafts = {it.parent_id: it for it in reversed(versions) if it.is_draft}
    entries = [{"version": it, "changes": lines.get(it.pk), "following": drafts.get(it.pk)} for it in versions]
    return render_page(request, "taxonomy/detail.html", taxonomy.name, {"taxonomy": taxonomy, "entries": entries})


@admin_page
def categories(request: HttpRequest, version_id: int) -> HttpResponse:
    version = version_or_404(version_id)
    scheme, origins = version.scheme, Lineage().origins(version)
    rows = [
        {
            "category": it,
            "name": scheme.say(it.name),
            "definition": scheme.say(it.definition),
            "how": origins[it.code][0],
            "sources": origins[it.code][1],
            "clashes": ", ".join(scheme.clashes(it)) if scheme.multiple else "",
            "group": it.group,
        }
        for it in scheme.categories
    ]
    headings = [(it.key, it.code, scheme.caption(it), scheme.say(it.definition)) for it in scheme.groups]
    sections = [
        {"key": key, "code": code, "caption": caption, "definition": definition, "rows": in_section}
        for key, code, caption, definition in [*headings, ("", None, "Under no main category", "")]
        for in_section in [[it for it in rows if it["group"] == code]]
    ]
    context = {"sections": sections, "gaps": gaps_of(version), "credit": scheme.say(scheme.credit)}
    return render_version(request, version, "categories", "categories", context)


@admin_page
def manual(request: HttpRequest, version_id: int) -> HttpResponse:
    version = version_or_404(version_id)
    language = version.scheme.shown_in(request.GET.get("language", ""))
    if "print" in request.GET:
        return HttpResponse(manual_document(version, language))
    context = {
        "manual": manual_html(version, language),
        "language": language,
        "languages": [(code, language_name(code)) for code in version.scheme.languages],
    }
    return render_version(request, version, "manual_page", "manual", context)


@admin_page
def export(request: HttpRequest, version_id: int) -> HttpResponse:
    """The version's file, or with `?as=` its manual in Markdown or its flow as a picture."""
    from taxonomy.files import dump_version, file_name

    version, language = version_or_404(version_id), request.GET.get("language", "")
    match request.GET.get("as"):
        case "manual":
            suffix, kind, body = "md", "text/markdown", manual_markdown(version, language).encode()
        case "flow" if version.scheme.flow:
            suffix, kind, body = "svg", "image/svg+xml", flow_svg(version.scheme, language).encode()
        case _:
            suffix, kind, body = "yaml", "application/yaml", dump_version(version)
    attachment = content_disposition_header(True, file_name(version, suffix)) or ""
    return HttpResponse(body, f"{kind}; charset=utf-8", headers={"Content-Disposition": attachment})


@admin_page
def changes(request: HttpRequest, version_id: int) -> HttpResponse:
    """Compares a version with `?from=`, or else with its parent."""
    version = version_or_404(version_id)
    old = version_or_404(request.GET["from"]) if request.GET.get("from") else version.parent
    context: dict[str, object] = {"old": old, "choices": version_choices()}
    if old:
        comparison = compare(old, version)
        context |= {
            "comparison": comparison,
            "wording": [(it, _diff(it.before, it.after)) for it in comparison.wording],
            "flows": [(it, flow_svg(it.scheme, "")) for it in (old, version) if comparison.flow and it.scheme.flow],
        }
    return render_version(request, version, "changes", "changes", context)


def _diff(before: str, after: str) -> list[tuple[str, str, str]]:
    """Stretches of (kept, removed, added) text, in whole sentences."""
    old, new = (_SENTENCE_END.split(text.strip(), _MOST_SENTENCES) for text in (before, after))
    opcodes = SequenceMatcher(None, old, new).get_opcodes()
    stretches = [(how, "".join(old[a:b]), "".join(new[c:d])) for how, a, b, c, d in opcodes]
    return [(was, "", "") if how == "equal" else ("", was, now) for how, was, now in stretches]


class Gap(NamedTuple):
    """Something that stops a draft from being published, with the page that mends it."""

    message: str
    page: str
    question: str = ""
    unasked: str = ""  # the code of a category that the flow doesn't reach


def gaps_of(version: Version) -> list[Gap]:
    return [_gap(version, it) for it in gaps(version.scheme, version.is_breakdown)] if version.is_draft else []


def render_version(
    request: HttpRequest, version: Version, template: str, tab: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    editable = version.is_draft and can_change(request.user)
    frame = {
        "version": version,
        "scheme": version.scheme,
        "home": version.get_absolute_url(),
        "tab": tab,
        "following": None if version.is_draft else Version.objects.following(version),
        "editable": editable,
        "to_undo": editable and version.next_edit(redo=False),
        "to_redo": editable and version.next_edit(redo=True),
        "digest": digest_of(version.scheme),
    }
    return render_page(request, f"taxonomy/{template}.html", str(version), frame | context, status)


def _gap(version: Version, problem: Problem) -> Gap:
    scheme, message = version.scheme, problem.message
    match problem.path:
        case ("flow", "questions", int(index)):
            id = scheme.questions[index].id
            return Gap(message, question_page(id), question=id)
        case ("categories", int(index), "flow"):
            return Gap(message, "flow/", unasked=scheme.categories[index].code)
        case ("categories", int(index)):
            return Gap(message, category_page(scheme.categories[index]))
        case ("groups", int(index)):
            return Gap(message, group_page(scheme.groups[index]))
        case ("categories",):
            return Gap(message, "")
    return Gap(message, "settings/")
