"""Whether an unknown directive holds code. Only its extension knows, so the lines have to show it."""

import re

_MARKUP = re.compile(r"\.\. [\w:-]++::|.*+(?<=::)$")
_CODE = re.compile(
    r"""(?x)
    >>>|\.\.\.[ ]|\$[ ]|In[ ]\[|\#[ !\w]|//|@\w|[)\]}]|</?\w++[ >/]      # prompts, comments, decorators, tags
    |(?:async[ ])?def[ ]\w|class[ ]\w++[(:]|import[ ][\w.]++(?:$|,|[ ]as[ ])|from[ ][\w.]++[ ]import[ ]
    |(?:for|with|if|elif|else|while|try|except|finally)\b[^`]*+(?<=:)$
    |(?:(?:const|let|var)[ ])?[\w.\[\]"']++(?:,[ ]\w++)*+[ ]?[-+:]?=[^=]  # an assignment
    |(?:await[ ])?[\w.]++\((?:.*+(?<=[(),;]))?$                           # a call
    |(?:SELECT|INSERT|UPDATE|CREATE|FROM|WHERE)[ ]
    |.*+(?:(?<=[{}])|(?<=\);))$
    """
)


def is_code(lines: list[str]) -> bool:
    """Indented lines are not asked: they are as usual in code as under a list's item."""
    outer = [line for line in lines if line and not line.startswith(" ")]
    if any(_MARKUP.match(line) for line in outer):
        return False
    return 2 * sum(bool(_CODE.match(line)) for line in outer) > len(outer)
