"""Packages: what a project depends on, where their files come from, and their guides and APIs as pages."""
