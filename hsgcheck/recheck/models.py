"""Games of other models: from a table of payoffs, or from the definition of a hedonic game."""

from collections.abc import Iterable
from fractions import Fraction

from hsgcheck.recheck.numbers import Document, fraction, require, whole
from hsgcheck.recheck.stability import AnyGame, Profile, members

HEDONIC = ("additive", "symmetric-additive", "fractional", "symmetric-fractional")


class ModelGame(AnyGame):
    """Each public method is a primitive that certificates may call."""

    def __init__(self, document: Document) -> None:
        agents, self._table = whole(document["agents"], 1, 100), document.get("table", {})
        self._model, self._values = document["model"], document["values"]
        require(self._table or self._model in HEDONIC, "table: it is missing")
        require(not (self._table and self._model in HEDONIC), "table: this model needs none")
        actions = self._table.get("actions")
        labels = whole(document.get("coalitions", agents), 1, agents)
        options = [labels] * agents if actions is None else list(map(len, actions))
        require(len(options) == agents and all(options), "table: each agent needs an action")
        super().__init__(options, actions is None, self._table.get("costs") is True)

    def value(self, key: str) -> Fraction:
        return fraction(self._values.get(key, 0))

    def _utility(self, x: Profile, agent: int) -> Fraction:
        if not self._has_coalitions:
            return fraction(self._table["payoffs"][_key(x)][agent])
        coalition = members(x, agent)
        if self._table:
            return fraction(self._table["payoffs"][_key(coalition)][coalition.index(agent)])
        pairs = [[agent, other] for other in coalition if other != agent]
        keys = map(_key, map(sorted, pairs) if "symmetric" in self._model else pairs)
        total = sum(map(self.value, keys), Fraction())
        return total / len(coalition) if "fractional" in self._model else total

    def _welfare(self, x: Profile) -> Fraction:
        if "welfare" in self._table:
            return fraction(self._table["welfare"][_key(self._outcome(x))])
        return super()._welfare(x)


def _key(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))
