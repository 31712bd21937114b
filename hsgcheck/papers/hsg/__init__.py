"""The claims of the paper on repeated hedonic skill games."""

from functools import partial

from hsgcheck import Paper, claim

PAPER = Paper(
    "Online Learning for Decentralized Multi-Agent Planning in Repeated Hedonic Skill Games",
    "Jaber Valizadeh and Ray Telikani",
    "Not checked here: the claims of novelty, and the cited hardness results.",
    main=(
        "hsg.lemma-1.singleton-tasks",
        "hsg.lemma-1.singleton-agents",
        "hsg.theorem-1",
        "hsg.theorem-1.singleton-tasks",
        "hsg.lemma-2",
        "hsg.lemma-2.per-label",
        "hsg.theorem-2",
        "hsg.theorem-2.average",
        "hsg.outperforms-baselines",
    ),
)

MODULES = (
    "utilities",
    "lemma_1",
    "existence",
    "theorem_1",
    "theorem_1_proof",
    "theorem_1_subclasses",
    "dynamics",
    "algorithms",
    "lemma_2",
    "lemma_2_proof",
    "lemma_2_repairs",
    "theorem_2",
    "theorem_2_subclasses",
    "turn_taking",
    "remarks",
    "sensitivity",
    "baselines",
)

paper_claim = partial(claim, paper=PAPER, origin="paper")
