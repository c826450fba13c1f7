from collections import Counter

import numpy as np

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.filter.documents import Documents
from ghirbal.filter.rule import Check, Clue, Rule, Signals
from ghirbal.web import boilerplate
from ghirbal.web.markup import markup_shares, tags

_CLUES = 5


def _measure(documents: Documents) -> Signals:
    whole = documents.edited.whole if documents.edited else documents.stored
    return {
        "article_words": boilerplate.article_words(documents.page_sizes),
        "markup_share": np.zeros(documents.size) if documents.joined else markup_shares(whole),
    }


def _clues(documents: Documents, row: int) -> list[Clue]:
    """The commonest tags, or else the lines that the model is surest of, by the page alone."""
    page = arrays.encode([documents.shown(row)])
    if markup_shares(page)[0]:
        return [Clue(tag, "a tag", times) for tag, times in tags(page.row(0)).most_common(_CLUES)]
    found = boilerplate.find(page)
    lines = Utf8(page.data, found.lines.starts, found.lines.stops)
    surest = [line for line in np.argsort(found.odds, kind="stable").tolist() if found.removed[line]]
    texts = Counter(lines.row(line).decode() for line in surest)
    return [Clue(text, "a line of boilerplate", times) for text, times in texts.items()][:_CLUES]


_ARTICLE = Check(
    "article_words",
    boilerplate.ARTICLE_WORDS,
    drops_below=True,
    label="words in the page's article",
    setting="min_article_words",
    about="In a text that is mostly [boilerplate](web.md#boilerplate-lines), the words in lines that are "
    "plainly an article's. Other texts have no value. Without `remove_boilerplate`, every line counts that "
    "is not plainly boilerplate.",
    axis=1000,
    whole=True,
)
# Set before it was measured. Lessons in HTML have under a tenth outside their code blocks.
MARKUP = Check(
    "markup_share",
    0.25,
    label="share of markup",
    setting="markup_share",
    about="The share of the bytes that stand in HTML or XML tags, outside backticks. It is 1 for a text that "
    "starts as a page's source does, or that starts and ends with a block element.",
    axis=1,
)

RULE = Rule(
    "boilerplate",
    "No article: a menu, a listing, a form, an error page or raw markup.",
    _measure,
    [_ARTICLE, MARKUP],
    reads="counts",
    clues=_clues,
)
