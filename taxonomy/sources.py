"""The versions that a file cites. On another site the same name may be something else, so they go by content."""

from taxonomy.keys import without_keys
from taxonomy.lineage import Lineage
from taxonomy.models import Version, digest_of
from taxonomy.scheme import Header, Scheme, Source


def fingerprint(scheme: Scheme) -> str:
    """It leaves out the sources, which an import may rename or drop."""
    bare = without_keys(scheme)
    for part in bare.parts:
        part.came_from = []
    return digest_of(bare)[:32]


def fingerprints_cited(version: Version) -> dict[str, str]:
    """By name. A built-in version needs none, being the same on every site."""
    lineage = Lineage()
    names = {it.version for part in version.scheme.parts for it in lineage.sources(version, part)}
    cited = Version.objects.published().filter(is_builtin=False).defer("content")
    return {str(it): fingerprint(it.scheme) for it in cited if str(it) in names or it.pk == version.parent_id}


def place_sources(header: Header, scheme: Scheme, taxonomy: str) -> tuple[Version | None, list[str]]:
    """Gives each source its name on this site, or drops it. Returns the parent, and the versions that aren't here."""
    here = {str(it): it for it in Version.objects.published().defer("content")}
    itself = here.get(f"{header.taxonomy}@{header.version}")
    # Without a number it was written by hand, for this site. An exact copy of a version here has that one's sources.
    is_from_here = not header.version or (itself is not None and itself.digest == digest_of(scheme))

    def local(name: str) -> Version | None:
        if wanted := header.fingerprints.get(name):
            likeliest = sorted(here.values(), key=lambda it: (it.taxonomy.name != taxonomy, str(it) != name))
            return next((it for it in likeliest if fingerprint(it.scheme) == wanted), None)
        version = here.get(name)
        return version if version and (version.is_builtin or is_from_here) else None

    cited = {header.based_on, *(it.version for part in scheme.parts for it in part.came_from)} - {""}
    found = {name: local(name) for name in cited}
    for part in scheme.parts:
        # What remained of a merger without its own past would pass for a loan.
        has_lost_past = any(it.version == header.based_on and not found[it.version] for it in part.came_from)
        known = [] if has_lost_past else [it for it in part.came_from if found[it.version]]
        part.came_from = [Source(version=str(found[it.version]), code=it.code) for it in known]
    return found.get(header.based_on), sorted(name for name in cited if not found[name])
