"""Each tool's answer as text within its budget, for MCP and the CLI alike."""
