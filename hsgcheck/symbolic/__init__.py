"""Numbers and truth values that remember their formula, and the values at which they hold."""
