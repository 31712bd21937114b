"""Games whose payoffs are stated through `CoalitionModel` or `StrategicModel`."""
