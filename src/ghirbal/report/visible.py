"""Users' text, made safe to print: nothing in it can steer a terminal or reorder a line."""

import re

# C0 and C1 controls, the soft hyphen, zero-width and direction controls, separators, the BOM, surrogates.
HIDDEN = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb\ud800-\udfff]"
)


def visible(text: str, *, keep_newlines: bool = False) -> str:
    """`text` with each invisible or control character spelled out, as in `<U+202E>`."""

    def spell(match: re.Match[str]) -> str:
        if match[0] == "\n":
            return "\n" if keep_newlines else "\\n"
        return f"<U+{ord(match[0]):04X}>"

    return HIDDEN.sub(spell, text)
