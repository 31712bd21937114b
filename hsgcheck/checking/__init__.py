"""Claims, their domains and results, and the registry of models."""
