"""Records as text within a budget, for MCP and the CLI alike. Nothing here fetches or writes."""
