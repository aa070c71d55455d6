"""The MCP server: schemas, transports and resources."""
