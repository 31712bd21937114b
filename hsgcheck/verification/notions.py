"""Checking a notion of stability against a domain, before a search starts."""

from hsgcheck.checking.domains import ValuedDomain
from hsgcheck.concepts.notions import notion_name
from hsgcheck.models.interface.domain import ModelGames


def checked_notion(given: str, domain: ValuedDomain) -> str:
    """Its name as listed, or an error if it means nothing in the domain's games."""
    if not isinstance(domain, ModelGames):
        return notion_name(given)
    sizes = domain.configured(domain.settings("standard")).families()
    spaces = (family.plan.space for size in sizes for family in size.members)
    return notion_name(given, next(spaces, None))
