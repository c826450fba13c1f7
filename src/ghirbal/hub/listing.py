"""Which datasets a survey covers."""

from collections.abc import Iterable
from typing import NamedTuple

from ghirbal.hub import errors
from ghirbal.hub.client import Client
from ghirbal.hub.repository import downloads_in

# The Hub matches a tag exactly. These are ISO 639's codes for Arabic, and for each variety of it.
_VARIETIES = """aao abh abv acm acq acw acx acy adf aeb aec afb ajp apc apd arb arq ars ary arz auz
avl ayh ayl ayn ayp pga shu ssh"""
ARABIC = ("ar", "ara", *_VARIETIES.split())


class Listed(NamedTuple):
    name: str
    downloads: int | None = None
    # The newest commit, where the listing gave it.
    commit: str | None = None


def by_language(client: Client, tags: Iterable[str]) -> list[Listed]:
    """Each dataset once, the most downloaded first, so that a survey cut short has seen those that matter."""
    found = {}
    for tag in tags:
        what = f"The list of datasets tagged {tag}"
        with errors.understood(what):
            for item in client.pages(f"{client.hub}/api/datasets", what, {"filter": f"language:{tag}"}):
                name = errors.checked(item["id"], str)
                found[name] = Listed(name, downloads_in(item), item.get("sha"))
    return sorted(found.values(), key=lambda listed: (-(listed.downloads or 0), listed.name))
