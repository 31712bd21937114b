"""The ready-made properties of games that `search` looks for counterexamples to."""

from typing import Any

from hsgcheck import exists, forall, optimum


def _optimum_is_stable(game: Any) -> Any:
    best = optimum(game).welfare
    return exists(game.partitions(), lambda x: (game.gap(x) <= 0) & (game.welfare(x) >= best))


def _welfare_is_potential(game: Any) -> Any:
    def raises_welfare(move: Any) -> Any:
        rises = game.welfare(move.after) > game.welfare(move.profile)
        return (game.gain(move) <= 0) | rises

    return forall(game.partitions(), lambda profile: forall(game.moves(profile), raises_welfare))


PROPERTIES = {
    "pure-equilibrium-exists": ("A pure equilibrium exists", lambda game: game.least_pure_gap <= 0),
    "better-response-converges": (
        "Every path of improving moves ends",
        lambda game: game.converges("better"),
    ),
    "best-response-converges": (
        "Every path of improving best responses ends",
        lambda game: game.converges("best"),
    ),
    "largest-gain-converges": (
        "Every path of moves that gain the most of all ends",
        lambda game: game.converges("largest-gain"),
    ),
    "optimum-is-stable": ("Some optimal profile is an equilibrium", _optimum_is_stable),
    "welfare-is-potential": ("Every improving move raises welfare", _welfare_is_potential),
}
