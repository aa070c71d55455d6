"""What to quote of the hits.

A `Stretch` is the blocks around a hit. `belonging` says which of its units need each other, `choice` spends the
reply's bytes on the likeliest answers, and `writing` gives the chosen units as lines, with each gap marked.
"""
