"""How large input may be. Each limit is far above real use; docs/reference/input.md states them."""

from ghirbal.errors import UnreadableError

# A long book is 10 MB. Past this, a "row" is a file without line breaks, and would take gigabytes to parse.
LARGEST_ROW = 256 << 20
# Arrow's JSON reader has the same limit. Chat data with tool calls reaches about ten.
DEEPEST = 100
# Excel's own limit.
MOST_CELLS = 16_384
# Arabic prose packs about 4 to 1, and logs up to 50 to 1. A file made to exhaust its reader reaches 1,000.
MOST_INFLATION = 200


class TooDeepError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"nested more than {DEEPEST} levels deep")


def too_large(what: str, advice: str) -> UnreadableError:
    return UnreadableError(f"{what} is over {LARGEST_ROW >> 20} MiB, the limit. {advice}")


def check_inflation(stored: int, inflated: int) -> None:
    if inflated > max(LARGEST_ROW, MOST_INFLATION * stored):
        raise UnreadableError(
            f"it unpacks to over {LARGEST_ROW >> 20} MiB and {MOST_INFLATION} times its size, the limit. "
            "If it is real data, store it uncompressed"
        )
