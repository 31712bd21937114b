import sys
from importlib import import_module

SUITES = [
    "equilibria",
    "reach",
    "learning",
    "welfare",
    "sweeps",
    "commands",
    "conjectures",
    "power",
]

if __name__ == "__main__":
    print(
        "| Job | hsgcheck | Peer | Peer's time | Ratio | Worst ratio |\n|---|---|---|---|---|---|"
    )
    for suite in sys.argv[1:] or SUITES:
        import_module(f"benchmarks.{suite}").run()
