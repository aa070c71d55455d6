"""The user's own package registries: which they are, and what they have."""
