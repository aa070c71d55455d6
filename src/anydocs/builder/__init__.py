"""From a source to its index file in a build folder."""
