"""The library: what the command line and the server are both built on."""
