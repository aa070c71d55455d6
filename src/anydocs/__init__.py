"""Fast, local search over other tools' documentation, for coding agents."""
