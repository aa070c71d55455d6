"""A release: its manifest, its download and the cache."""
