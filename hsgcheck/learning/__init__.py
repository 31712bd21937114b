"""The repeated game with bandit feedback, and learners that play it."""
