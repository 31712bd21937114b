"""How general code reads, writes and shows a welfare problem."""

from hsgcheck.checking.registry import Kind, register
from hsgcheck.models.welfare.display import summary, tables
from hsgcheck.models.welfare.file import problem_document, read_problem
from hsgcheck.models.welfare.model import Problem


def _traced(problem: Problem) -> Problem:
    from hsgcheck.models.welfare.traced import TracedProblem

    return TracedProblem(problem)


register(
    Kind(
        name="swp",
        instances=Problem,
        read=read_problem,
        write=problem_document,
        summary=summary,
        tables=tables,
        traced=_traced,
    )
)
