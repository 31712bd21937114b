"""How long work is run and stopped: deadlines, Ctrl-C, workers, and the compile cache."""

from hsgcheck.runtime.deadlines import Deadline, Stopped

__all__ = ["Deadline", "Stopped"]
