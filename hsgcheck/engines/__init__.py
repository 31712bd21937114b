"""General engines that try to make a statement false. `choice.decide` picks among them."""
