import numpy as np
import pytest
from support.filtering import NEWS, NO_SCORER
from support.pages import TITLE, article, page

import ghirbal
from ghirbal import arrays
from ghirbal.web import features, no_article
from ghirbal.web.lines import split


def shown_by(rule, lines, index_address=False):
    """Were the model to keep every line."""
    found = split(arrays.encode(["", "\n".join(lines), NEWS]))
    counts = features.measure(found)
    counts[:, features.INDEX_ADDRESS] = index_address
    before, page, after = rule(found, counts, np.ones(len(counts), bool), features.words_of(counts, found))
    assert not (before or after)
    return page


def cut(*lengths, between=(TITLE,)):
    openings = (" ".join(article(n)[0].split()[:words]) + "..." for n, words in enumerate(lengths))
    return [line for opening in openings for line in (*between, opening)]


@pytest.mark.parametrize(
    ("lines", "index_address", "is_listing"),
    [
        (cut(30, 30, 30), False, True),
        (cut(30), True, True),
        (cut(30), False, False),
        (cut(14, 48, 25), False, False),  # The posts of a thread.
        (cut(30, 30, 30, between=()), True, False),  # A writer who ends each paragraph so.
        ([article(9)[0], *cut(30, 30, 30)], True, False),
    ],
    ids=range(6),
)
def test_a_listing_is_made_of_excerpts(lines, index_address, is_listing):
    assert shown_by(no_article.listings, lines, index_address) == is_listing


@pytest.mark.parametrize(
    ("title", "is_error"),
    [
        ("Page not found - صوت الساحل", True),
        ("صوت الساحل | 404 Not Found", True),
        ("عذرا، الصفحة المطلوبة غير موجودة", True),
        ("لم يتم العثور على الصفحة – صوت الساحل", True),
        ("لم يتم العثور على الصياد المفقود", False),
        ("ما معنى رسالة الصفحة غير موجودة - صوت الساحل", False),
        ("حل خطأ Module not found في بايثون", False),
    ],
)
def test_an_error_page_is_known_by_its_whole_title(title, is_error):
    assert shown_by(no_article.errors, [title, article(0)[0]]) == is_error
    assert not shown_by(no_article.errors, [title, *(line for n in range(3) for line in article(n))])


def test_only_web_drops_such_a_page_and_only_if_it_has_menus():
    title, body = "الصفحة غير موجودة", article(0)

    def decision(text, preset):
        return ghirbal.judge(text, preset=preset, settings=NO_SCORER).decision

    assert decision(page(body, title), "web") == "boilerplate"
    assert decision(page(body, title), "default") == decision("\n".join([title, *body]), "web") == "kept"
