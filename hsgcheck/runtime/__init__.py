"""How long work is run and stopped: deadlines, Ctrl-C, workers, and the compile cache."""
