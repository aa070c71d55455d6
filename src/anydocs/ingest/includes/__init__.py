"""Other files' text in a page, whatever the format that asks for it.

`includer` finds and reads a target, and keeps the record. `selection` takes the wanted lines from it.
"""
