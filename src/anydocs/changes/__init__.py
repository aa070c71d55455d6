"""What changed: between two versions of a package, and in a site or folder over time."""
