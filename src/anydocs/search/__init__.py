"""Finding things: ranked passages, lines that match a regex, and the place that a ref names."""
