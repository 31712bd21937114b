"""A test of "the mean loss is at most `allowed`" that may stop after any trial.

Losses lie in [0, 1]. Under the null hypothesis, the wealth from betting on high losses is a
non-negative supermartingale, so by Ville's inequality it ever reaches 1/alarm with probability at
most `alarm`. A second gambler, who bets against a faulty subject, lets a good one pass early.
"""

from typing import Literal

Status = Literal["passed", "failed", "inconclusive", "skipped"]

MISS = 1e-3  # the chance that a subject with the `faulty` mean loss passes
STAKES = (0.1, 0.3, 0.6, 0.95)


class SequentialTest:
    def __init__(self, allowed: float, faulty: float, alarm: float) -> None:
        self.allowed, self.faulty, self.alarm = allowed, faulty, alarm
        self.against = dict.fromkeys(STAKES, 1 / len(STAKES))
        self.in_favour = 1.0
        self.trials, self.total = 0, 0.0

    def add(self, loss: float) -> Status | None:
        self.trials, self.total = self.trials + 1, self.total + loss
        for stake in STAKES:
            self.against[stake] *= 1 - stake + stake * loss / self.allowed
        # For losses of 0 or 1, this is the likelihood ratio of `allowed` to `faulty`.
        self.in_favour *= loss * self.allowed / self.faulty + (1 - loss) * (1 - self.allowed) / (
            1 - self.faulty
        )
        if sum(self.against.values()) >= 1 / self.alarm:
            return "failed"
        return "passed" if self.in_favour >= 1 / MISS else None
