"""The sources being served: where each comes from, and keeping them fresh."""
