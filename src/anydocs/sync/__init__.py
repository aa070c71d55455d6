"""Which sources there are, and keeping them here and fresh: a planner, a runner, and a provider for each origin."""
