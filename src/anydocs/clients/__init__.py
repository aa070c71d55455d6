"""The agents that call anydocs: their configuration, and checking that they can."""
