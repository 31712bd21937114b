"""The claims of the paper on submodular welfare under bandit feedback."""

from functools import partial

from hsgcheck import Paper, claim

PAPER = Paper(
    "Multi-Agent Combinatorial-Multi-Armed-Bandit framework for the Submodular Welfare Problem "
    "under Bandit Feedback",
    "Subham Pokhriyal, Shweta Jain and Vaneet Aggarwal",
    "Only the extended abstract was read; the full version may settle some of these. Not checked "
    "here: the claims of novelty, and the cited hardness results.",
    main=(
        "swp.greedy-half",
        "swp.theorem-4.2",
        "swp.theorem-4.2.delta",
        "swp.theorem-4.2.feasible-oracle",
        "swp.theorem-4.2.repaired",
        "swp.theorem-4.3",
    ),
)

MODULES = (
    "matroid",
    "greedy",
    "rounding",
    "theorem_4_2",
    "theorem_4_2_readings",
    "exploration",
    "theorem_4_3",
)

paper_claim = partial(claim, paper=PAPER, origin="paper")
