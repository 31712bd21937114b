"""The text of claims and learners that hang or die, and instances that take far too long."""

import hsgcheck as h

FINE = "@claim(Numbers(x=[1]))\ndef fine(x): return x > 0\n"


def claim_that(body, name="bad"):
    """It runs `body` on its one instance, and then holds."""
    return (
        f"import os, signal, time\n@claim(Numbers(x=[1]))\ndef {name}(x):\n"
        f"    {body}\n    return True\n"
    )


BLOCKS = "print('waiting', flush=True); time.sleep(1000)"
LOOPS_IN_C = "sum(iter(int, 1))"  # not even a signal gets through to Python
CRASHES = "os.kill(os.getpid(), signal.SIGSEGV)"

# With three agents, each does what its name says. `Flaky` dies only while the file `trap` exists.
LEARNERS = """
import os, time, hsgcheck
TRAP = os.path.join(os.path.dirname(os.path.abspath(__file__)), "trap")
class Dies(hsgcheck.Exp3):
    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        self.misbehaves = setting.agents == 3
    def update(self, label, reward):
        if self.misbehaves:
            self.misbehave()
        super().update(label, reward)
    def misbehave(self):
        os._exit(7)
class Loops(Dies):
    def misbehave(self):
        while os.path.exists(TRAP):
            pass
class Flaky(Dies):
    def misbehave(self):
        if os.path.exists(TRAP):
            os.remove(TRAP)
            os._exit(7)
"""


def sweep_of(learner, **more):
    generate = {"recipe": "mrta", "agents": [2, 3, 4]}
    spec = {"generate": generate, "learners": [learner], "parameters": {"rounds": 5}}
    return {"kind": "sweep", "plots": [{"x": "agents", "y": "average_regret"}]} | spec | more


def hard_for_cp_sat():
    return h.random_problem(8, 40, "facility-location", seed=0)


def hard_for_flint():
    return h.random_game(10, 3, 5, seed=0)
