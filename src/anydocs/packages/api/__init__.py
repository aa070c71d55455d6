"""The public API of a package, read from its source without running any of it."""
