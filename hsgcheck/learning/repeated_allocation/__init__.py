"""A planner who learns how to allocate items."""
