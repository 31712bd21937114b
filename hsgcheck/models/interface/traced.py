"""The game of a model, for a traced run."""

from fractions import Fraction

from hsgcheck.concepts.traced import Traced
from hsgcheck.models.interface.game import ModelGame
from hsgcheck.models.interface.rules import ConstantPayoffs, Formulas, VariablePayoffs, rules_of


class TracedModelGame(Traced, ModelGame):
    """With `formulas`, a store for the payoffs' formulas, the values are variables."""

    _tried: ModelGame

    def __init__(self, game: ModelGame, formulas: Formulas | None = None) -> None:
        self._tried, tried = game, game._payoffs
        if formulas is None:
            self._payoffs = ConstantPayoffs(tried.blueprint, tried.values)
        else:
            self._payoffs = VariablePayoffs(tried, formulas)
        self._rules = rules_of(self._payoffs, game._rules)

    @property
    def values(self) -> dict[str, Fraction]:
        return {text: self.value(text) for text in self._blueprint.keys}
