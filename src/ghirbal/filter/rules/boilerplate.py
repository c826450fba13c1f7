import numpy as np

from ghirbal.filter.documents import Documents
from ghirbal.filter.rule import Check, Rule, Signals
from ghirbal.web.markup import markup_shares


def _measure(documents: Documents) -> Signals:
    sizes = documents.page_sizes
    # A short text with no boilerplate round it is another rule's.
    is_page = sizes["boilerplate_words"] > sizes["article_words"]
    whole = documents.edited.whole if documents.edited else documents.stored
    return {
        "article_words": np.where(is_page, sizes["article_words"], np.nan),
        "markup_share": np.zeros(documents.size) if documents.joined else markup_shares(whole),
    }


# As `min_words`: what is left of such a page would be too short.
_ARTICLE = Check(
    "article_words",
    20,
    drops_below=True,
    label="words in the page's article",
    setting="min_article_words",
    about="The words outside [boilerplate lines](web.md#boilerplate-lines), in a text that is mostly such "
    "lines. Other texts have no value. Without `remove_boilerplate`, only the lines that the model is sure "
    "of count as boilerplate.",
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
)
