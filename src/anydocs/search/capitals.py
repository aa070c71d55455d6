"""Pages that a query names in capitals. In "SET options", SET is a command and not the everyday word."""

from anydocs.index.reader import Index
from anydocs.search.query import Query
from anydocs.text.words import tokens

_MOST_TITLE_WORDS = 3
_MOST_WORDS = 20  # in a longer query, which is pasted text, capitals are the program's and not the asker's


def pages_named(index: Index, query: Query) -> list[int]:
    """The longest title wins, so "ACL USERS" does not name "ACL" too."""
    if len(query.words) > _MOST_WORDS or not any(word.token.isupper() for word in query.words):
        return []
    words = tokens(query.text)
    pages: list[int] = []
    start = 0
    while start < len(words):
        titles = (words[start : start + length] for length in range(_MOST_TITLE_WORDS, 0, -1))
        title = next((title for title in titles if " ".join(title) in index.titles_in_capitals), [])
        pages += index.titles_in_capitals.get(" ".join(title), [])
        start += len(title) or 1
    return pages
