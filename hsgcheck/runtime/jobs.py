"""A piece of work for a worker, what it can say while it runs, and how it can end."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, cast

from hsgcheck.errors import InputError, described
from hsgcheck.runtime.deadlines import Deadline, Stopped, enclosing_deadline

T = TypeVar("T", covariant=True)

# Past its deadline, a job has this long to return what it has. Then its worker is killed.
GRACE_SECONDS = 1.0


class WorkerDied(Exception):
    """The process ended in the middle of a job. The message gives the cause."""


class ClusterError(InputError):
    """The cluster cannot do any work. No single job is to blame."""

    found: Any = None  # the result of a search as it stood by then, if it had found anything

    @classmethod
    def of(cls, address: str, problem: str) -> "ClusterError":
        return cls(f"scheduler {address}: {problem}")


def out_of_time(seconds: float) -> Stopped:
    return Stopped(f"it passed the time limit of {seconds:g} s")


def cause_of(error: BaseException) -> str:
    """Why a job gave no answer, in words for the user."""
    return str(error) if isinstance(error, Stopped | WorkerDied | InputError) else described(error)


class Told(NamedTuple):
    """A message with something that the job has found so far."""

    news: object


class Limit(NamedTuple):
    """A message with the time that the job's next step may take."""

    seconds: float


class Pause(NamedTuple):
    """A message that the worker's clock has stopped, or runs again."""

    paused: bool


class Ending(NamedTuple):
    """A job's last message: what it returned, or else what it raised."""

    value: object = None
    error: BaseException | None = None


@dataclass(frozen=True)
class Supervisor:
    """A job's line to the process that waits for it."""

    send: Callable[[Told | Limit], None]

    def tell(self, news: object) -> None:
        """Hand something to the job's `hear`. It is not lost if the worker dies afterwards."""
        self.send(Told(news))

    @contextmanager
    def time_limit(self, seconds: float) -> Iterator[Deadline]:
        """Apply a deadline, and have the worker killed if it has not ended or set another by then.

        The job starts this clock itself, so that the start of a worker does not count.
        """
        self.send(Limit(seconds))
        outer = enclosing_deadline()
        with outer.at_most(seconds).applied() as deadline:
            try:
                yield deadline
            except Stopped as stop:
                raise stop if outer.passed else out_of_time(seconds) from None


@dataclass(eq=False)
class Job(Generic[T]):
    """`work` runs in a worker. `hear` runs here, with each thing that the work tells."""

    work: Callable[[Supervisor], T]
    hear: Callable[[Any], object] = lambda news: None
    deadline: Deadline = field(default_factory=lambda: Deadline(within=enclosing_deadline()))
    ending: Ending | None = None

    @property
    def error(self) -> BaseException | None:
        """What the work raised, or Stopped, or WorkerDied. None if it has not failed."""
        return self.ending.error if self.ending else None

    def result(self) -> T:
        """What the work returned. Raises its `error`, if it has one."""
        assert self.ending is not None
        if self.error is not None:
            raise self.error
        return cast(T, self.ending.value)


class Place(Protocol):
    """Where jobs run: this process, this machine's workers, or a cluster."""

    @property
    def room(self) -> int:
        """How many more jobs it can take now."""

    def start(self, job: Job[object]) -> None: ...

    def attend(self) -> None:
        """Wait a moment for news, stop overdue jobs, and give each that is over its `ending`."""

    def close(self) -> None:
        """End all that still runs."""
