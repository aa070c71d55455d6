"""What this machine holds: index files by content, a pointer and a lock for each source, and the model."""
