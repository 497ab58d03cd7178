"""Printing text that came from users' files."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Control characters are spelled out, so that a label cannot steer the terminal."""
    text = _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def say(text: str) -> None:
    print(printable(text))


def remark(text: str) -> None:
    print(printable(text), file=sys.stderr)
