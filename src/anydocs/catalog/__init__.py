"""What names and describes a source: its key, label and spec, and refs to its pages."""
