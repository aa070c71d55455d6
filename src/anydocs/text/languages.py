"""The names that fences and tabs give to programming languages."""

_SPELLINGS = {
    "python": "py python3 pycon ipython",
    "javascript": "js jsx mjs cjs node nodejs node.js",
    "typescript": "ts tsx",
    "go": "golang",
    "csharp": "c# cs .net dotnet",
    "cpp": "c++",
    "ruby": "rb",
    "rust": "rs",
    "kotlin": "kt",
    "shell": "sh bash zsh console shell-session terminal curl cli",
    "powershell": "pwsh ps1 pwsh-session",
    "yaml": "yml",
    "json": "jsonc json5",
    "markdown": "md mdx",
    "text": "txt plaintext plain",
}
_CANONICAL = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_LABEL_WORDS = 3

# The same example is repeated in these; JSON after a program is its output, not a translation of it.
PROGRAMMING = frozenset(
    "python javascript typescript go java csharp c cpp ruby php rust kotlin swift scala dart elixir".split()
)


def canonical(name: str) -> str:
    name = name.strip().lower()
    return _CANONICAL.get(name, name)


def code_language(name: str) -> str:
    """That of a block of code, which is "text" if it names none."""
    return canonical(name) or "text"


def named_language(label: str) -> str:
    """The language that a tab's label names, as in "Python (async)" or "cURL"; empty if it names none."""
    words = label.strip("*: ").split()
    name = canonical(words[0]) if 0 < len(words) <= _LABEL_WORDS else ""
    return name if name in PROGRAMMING or label.strip("*: ").lower() == "curl" else ""
