"""One source's SQLite file: the schema, its writer and its reader."""
