"""Text for a service that shows every message as Markdown."""

import re

# Services differ in which backslashes they honour, so a mark is swapped for its full-width twin, which none reads.
_MARKS = re.compile(
    r"""
      [*`<\[\]|\\] | ~(?=~) | (?<=~)~ | &(?=\#?\w+;) | \$(?=.*\$)
    | (?<![^\W_])_ | _(?![^\W_])     # inside a word, as in an address, it is no mark
    | ^[ ]*(?:[#>] | [-+](?=\s) | [-=](?=[-= ]*$))
    """,
    re.VERBOSE | re.MULTILINE,
)
_ADDRESS = re.compile(r"(https?://[\w.:/?=%#+-]+)", re.ASCII)


def inert(text: str) -> str:
    """Nothing in it is a link with other words, a picture, a mention or a style. A bare address stays usable."""
    addresses = {place for found in _ADDRESS.finditer(text) for place in range(*found.span())}

    def widened(found: re.Match[str]) -> str:
        return found[0] if found.start() in addresses else found[0][:-1] + chr(ord(found[0][-1]) + 0xFEE0)

    return _MARKS.sub(widened, text)


def with_line_breaks(text: str) -> str:
    """Markdown joins lines unless they end in two spaces."""
    return re.sub(r"(?<=\S) *\n(?=.)", "  \n", text)
