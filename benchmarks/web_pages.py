"""The reference pages, and pages made from their furniture and other documents, to train and measure on."""

import gzip
import json
import random
import re
import zlib
from collections import Counter, defaultdict
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import web_furniture as written

from ghirbal.web.lines import BLANK, BREAK

FOLDS = 5
ARABIC_WORD = re.compile("[\u0621-\u064a][\u0621-\u065f\u0670\u0671]*")
# Sources in the corpus that are the articles of a reference site, which a fold must not meet by that way.
_ALSO_SITES = {"almth8f", "biovirgin", "bluemix-blog", "fakhry-blog", "shaiclub"}
# From the varied text: how many rows make a document.
_VARIED = {"poetry-diwans": 1, "code-jsinfo": 1, "articles-kp": 1, "subtitles": 1, "quran-riwayat": 12}
_VARIED |= {"tafsir": 6, "comments-tunisian": 10, "tweets-gulf": 8, "tweets-shami": 8}


class Line(NamedTuple):
    text: str
    article: bool
    share: float  # Of its site's other pages, those that have it too.


def _rows(path):
    with gzip.open(path) as file:
        return list(map(json.loads, file))


def publisher(source):
    """Sources that share a publisher, or a text, share a fold."""
    name = source.split("-")[0]
    return {"ayman": "monooa"}.get(name, name)


@cache
def sites(folder):
    """Each site's pages."""
    return {path.name.split(".")[0]: _rows(path) for path in sorted(Path(folder, "web").glob("*.jsonl.gz"))}


def site_folds(folder):
    """Publishers are dealt to the folds in order of size."""
    sizes = Counter(publisher(site) for site, pages in sites(folder).items() for _ in pages)
    folds = {name: place % FOLDS for place, (name, _) in enumerate(sizes.most_common())}
    return {site: folds[publisher(site)] for site in sites(folder)}


def source_fold(source):
    return zlib.crc32(publisher(source).encode()) % FOLDS


@cache
def native(folder):
    """The native documents of the corpus, by source."""
    found = defaultdict(list)
    for path in sorted(Path(folder, "corpus").glob("*.jsonl.gz")):
        for row in _rows(path):
            if row["label"] == "native":
                found[row["source"]].append(row["text"])
    return dict(found)


def fold_of_native(folder, source):
    return site_folds(folder)[source.removesuffix("-blog")] if source in _ALSO_SITES else source_fold(source)


@cache
def documents(folder):
    """Whole texts with no furniture, by source, each as its lines."""
    texts = {source: found for source, found in native(folder).items() if source not in _ALSO_SITES}
    for source, size in _VARIED.items():
        if (path := Path(folder, "varied", f"{source}.jsonl.gz")).exists():
            rows = [row["text"] for row in _rows(path)][: 1000 * size]
            texts[source] = ["\n".join(rows[i : i + size]) for i in range(0, len(rows), size)]
    return {source: as_lines([(text, None) for text in found]) for source, found in texts.items()}


@cache
def labelled(folder):
    """The reference pages by site, each as its lines."""
    return {
        s: as_lines([(page["text"], set(page["main"])) for page in pages])
        for s, pages in sites(folder).items()
    }


def as_lines(pages):
    """One site's pages, each given as its text and the numbers of its article's lines, or None for all."""
    counts = Counter(line.strip() for text, _ in pages for line in set(BREAK.split(text)))
    others = max(len(pages) - 1, 1)
    return [
        [
            Line(line.strip(), main is None or number in main, min((counts[line.strip()] - 1) / others, 1))
            for number, line in enumerate(BREAK.split(text))
            if line.strip().strip(BLANK).strip()
        ]
        for text, main in pages
    ]


def wrapped(page, title, body):
    """A reference page with another article in place of its own."""
    places = [number for number, line in enumerate(page) if line.article]
    old = page[places[0]].text
    page = [line._replace(text=line.text.replace(old, title)) for line in page]
    return [
        *page[: places[0]],
        Line(title, True, 0),
        *page[places[0] + 1 : places[1]],
        *body,
        *page[places[-1] + 1 :],
    ]


def has_title(page):
    article = [line for line in page if line.article]
    return len(article) > 1 and 8 < len(article[0].text) < 130


def titled(document, chance):
    """A title and a body. A document with no title of its own gets some of its words."""
    first = document[0].text
    if len(document) > 2 and 2 < len(first.split()) < 15 and first[-1].isalpha():
        return first, document[1:]
    words = max(document, key=lambda line: len(line.text)).text.split()
    start = chance.randrange(min(len(words), 8))
    return " ".join(words[start : start + chance.randint(2, 11)]).strip(".،:") or first, document


class Maker:
    """Makes training pages from everything outside one fold."""

    def __init__(self, folder, without=None, seed=0):
        self.chance = random.Random(seed)
        self.publishers = defaultdict(list)
        for site, pages in labelled(folder).items():
            if site_folds(folder)[site] != without:
                self.publishers[publisher(site)].append(pages)
        self.publishers = list(self.publishers.values())
        sources = {name: found for name, found in documents(folder).items() if source_fold(name) != without}
        self.sources = [[document[:150] for document in found if document] for found in sources.values()]
        self.weights = list(map(_weight, sources, self.sources))
        lines = [line.text for found in self.sources for document in found[:200] for line in document[:3]]
        self.paragraphs = [text.split() for text in lines if len(text) > 200]
        self.headlines = [text for text in lines if 25 < len(text) < 100 and text[-1].isalpha()]

    def page(self):
        """A page's lines, and whether it is a bare document."""
        makers = [self._real, self._wrapped, self._composed, self._listing, self._bare, self._signed]
        make = self.chance.choices(makers, [23, 16, 22, 16, 22, 3])[0]
        return make(), make == self._bare

    def _maybe(self, odds):
        return self.chance.random() < odds

    def _reference(self):
        pages = self.chance.choice(self.chance.choice(self.publishers))
        lines = []
        for article, run in groupby(self.chance.choice(pages), lambda line: line.article):
            run = list(run)
            while len(run) > (120 if article else 300) or (
                not article and len(run) > 12 and self._maybe(0.3)
            ):
                start = self.chance.randrange(2, len(run) - 4)
                del run[start : self.chance.randint(start, len(run) - 2)]
            if len(pages) < 3 and not article:  # What such a site repeats is unknown, so this is a guess.
                share = self.chance.choice([0, 0.3, 1])
                run[3:-3] = [line._replace(share=1 if len(line.text) < 20 else share) for line in run[3:-3]]
            lines += run
        return lines

    def _real(self):
        return self._reference()[self._maybe(0.15) :]

    def _wrapped(self):
        while not has_title(page := self._reference()):
            pass
        self._new_site()
        if self._maybe(0.25):
            title, *middle = self._list()
            page = [line._replace(article=False) for line in wrapped(page, title.text, middle)]
        else:
            title, body = self._article()
            page = wrapped(page, title, self._record(body) if self._maybe(0.1) else body)
        return page[self._maybe(0.15) :]

    def _document(self):
        lines = list(self.chance.choice(self.chance.choices(self.sources, self.weights)[0]))
        if len(lines) > 6 and self._maybe(0.25):
            lines = lines[: self.chance.randint(3, len(lines))]
        if self._maybe(0.04):
            form, place = [self.chance.choice(written.ITEMS)], self.chance.randint(1, len(lines))
            items = [line for _ in range(self.chance.randint(5, 60)) for line in self._block(form)]
            lines[place:place] = [line._replace(article=True) for line in items]
        if self._maybe(0.3):  # Verse is often set with a line for each half.
            halves = (re.split(r" (?:\.\.\.|\*+|…) |\t| {3,}", line.text) for line in lines)
            lines = [
                Line(half.strip("() ") or half, True, 0) for both in halves for half in both if half.strip()
            ]
        for blocks, place in [
            (written.CLOSINGS, len(lines)),
            (written.HEADINGS, len(lines) // 2),
            (written.OPENINGS, 0),
        ]:
            if self._maybe(0.07):
                share = self.chance.choice([0.1, 0.5, 1])
                lines[place:place] = [Line(text, True, share) for text in self.chance.choice(blocks)]
        return lines

    def _article(self):
        title, body = titled(self._document(), self.chance)
        return self._headline() if self._maybe(0.2) else title, body

    def _bare(self):
        if self._maybe(0.75):
            return self._document()
        title, body = self._article()
        return [Line(title, True, 0), *body]

    def _signed(self):
        self._new_site()
        lines, signature = self._bare(), self._block(written.SIGNATURES)
        return lines + signature if self._maybe(0.7) else signature + lines

    def _directory(self):
        form, share = [self.chance.choice(written.ENTRIES)], self.chance.choice([0, 1])
        entries = (line for _ in range(self.chance.randint(30, 250)) for line in self._block(form))
        return [line._replace(share=share) for line in entries]

    def _headline(self):
        if self._maybe(0.5):
            return self.chance.choice(self.headlines)
        words = " ".join(self.chance.choice(self.paragraphs)[: self.chance.randint(4, 13)]).strip(".،:")
        return words + self.chance.choices(["", "؟", "!", ".. فيديو", "..."], [20, 2, 1, 1, 1])[0]

    def _field(self, name):
        pick, between = self.chance.choice, self.chance.randint
        match name:
            case "headline":
                return self._headline()
            case "excerpt":
                words = pick(self.paragraphs)[: self.excerpt_words + between(0, 3)]
                return " ".join(words) + self.ellipsis
            case "sentence":
                return " ".join(pick(self.paragraphs)[: between(12, 30)]).strip(".،") + "."
            case "about":
                return f"{self.site} " + " ".join(pick(self.paragraphs)[: between(20, 50)]).strip(".،") + "."
            case "paragraph":
                return " ".join(pick(self.paragraphs)[:70]).strip(".،") + "."
            case "cut":
                return " ".join(self._headline().split()[:6]) + pick(["", "...", "..."])
            case "name":
                return " ".join(pick(self.headlines).split()[-between(1, 2) :])
            case "site":
                return self.site
            case "date":
                return self._filled(self.date)
            case "month" | "weekday":
                return pick(written.MONTHS if name == "month" else written.WEEKDAYS)
            case "time":
                return f"{between(1, 23)}:{between(10, 59)}"
        return str(between(*{"year": (2005, 2025), "day": (1, 28), "number": (1, 900)}[name]))

    def _filled(self, text):
        return re.sub(r"\{(\w+)\}", lambda found: self._field(found[1]), text)

    def _block(self, blocks):
        block = self.chance.choice(blocks)
        fixed = self.chance.choice([1, 1, 0.7])
        return [
            Line(self._filled(t), False, 0 if re.search(r"\{(?!site|year|about)", t) else fixed)
            for t in block
        ]

    def _menu(self):
        items = self.chance.sample(written.MENU, self.chance.randint(3, 22))
        if self._maybe(0.15):
            items = [self.chance.choice([" | ", " - ", " ", ""]).join(items)]
        return [Line(item, False, 1) for item in items]

    def _teasers(self, fewest=3, most=8, headed=True):
        form, share = [self.chance.choice(written.TEASERS)], self.chance.choice([0, 0, 0.05, 0.3, 1])
        lines = [Line(self.chance.choice(written.TEASER_HEADINGS), False, 1)] * (headed and self._maybe(0.85))
        for _ in range(self.chance.randint(fewest, most)):
            lines += [line._replace(share=max(line.share, share)) for line in self._block(form)]
        return lines

    def _borrowed(self):
        lines = [line for line in self._reference()[1:] if not line.article]
        start = self.chance.randrange(len(lines) or 1)
        return lines[start : start + self.chance.randint(3, 25)]

    def _surround(self, most):
        makers = [
            self._menu,
            self._teasers,
            self._borrowed,
            lambda: self._block(written.NOTICES),
            self._directory,
        ]
        chosen = self.chance.choices(makers, [2, 3, 2, 3, 0.15], k=self.chance.randint(0, most))
        return [line for make in chosen for line in make()]

    def _framed(self, title, middle):
        head = [Line(title + self.chance.choice([" - ", " | ", " – "]) + self.site, False, 0)] * self._maybe(
            0.8
        )
        plain = self._maybe(0.25)  # A personal blog has little more than a menu and a last line.
        head += [Line(self.site, False, 1)] * self._maybe(0.5)
        head += self._menu()[: 5 if plain else None] * self._maybe(0.9) + self._surround(0 if plain else 2)
        if self._maybe(0.3):
            head.append(
                Line(
                    self.chance.choice([" » ", " / ", " > "]).join(["الرئيسية", self._field("name"), title]),
                    False,
                    0,
                )
            )
        return (
            head
            + middle
            + self._surround(0 if plain else 4)
            + self._block(written.FOOTERS) * self._maybe(0.9)
        )

    def _new_site(self):
        self.site, self.date = self._field("name"), self.chance.choice(written.DATES)
        self.excerpt_words = self.chance.randint(12, 70)  # WordPress cuts at 55 words, and Hugo at 70.
        self.ellipsis = self.chance.choice(["...", "…", " ...", "....", " […]", " [...]", "..", " …"])

    def _record(self, body):
        """A few fields in place of the body. Some have a value that other pages have too."""
        blocks = [self.chance.choices(written.FIELDS, k=self.chance.randint(5, 14))]
        fields = self._block(written.RECORDS if self._maybe(0.4) else blocks)
        shares = self.chance.choices([0, 0.1, 0.4, 0.8], [4, 2, 2, 1], k=len(fields))
        fields = [Line(line.text, True, share) for line, share in zip(fields, shares, strict=True)]
        return fields + body[:1] * self._maybe(0.4)

    def _composed(self):
        self._new_site()
        title, body = self._article()
        headings = [line for line in body[1:] if 8 < len(line.text) < 70 and line.text[-1] != "."][:25]
        if len(headings) > 2 and len(body) > 2 * len(headings) and self._maybe(0.5):
            numbered = self._maybe(0.5)
            contents = [f"{n} {line.text}" if numbered else line.text for n, line in enumerate(headings, 1)]
            body[:0] = [Line("المحتويات", False, 1)] * self._maybe(0.7) + [
                Line(t, False, 0) for t in contents
            ]
        if self._maybe(0.1):
            body = self._record(body)
        if len(body) > 2 and self._maybe(0.2):
            place = self.chance.randrange(1, len(body))
            body[place:place] = self._block(written.INSERTS)
        if self._maybe(0.1):
            between = [self.chance.choice(written.POSTS)]
            for _ in range(self.chance.randint(1, 4)):
                body += self._block(between) + self._document()[: self.chance.randint(1, 4)]
        middle = (
            [Line(title, True, 0)] * self._maybe(0.9) + self._block(written.BYLINES) * self._maybe(0.7) + body
        )
        for make in (
            lambda: self._block(written.SHARING),
            self._teasers,
            lambda: self._block(written.COMMENT_FORMS),
        ):
            middle += make() * self._maybe(0.55)
        return self._framed(title, middle)

    def _listing(self):
        self._new_site()
        middle = self._list()
        return self._framed(middle[0].text, middle)

    def _list(self):
        """The title of a page with no article, and what stands under it."""
        if self._maybe(0.25):
            return self._block(written.NO_ARTICLE)
        title = self._field("name")
        fewest, most = self.chance.choices([(1, 2), (3, 14), (15, 60)], [3, 6, 1])[0]
        middle = [Line(title, False, 0), *self._block(written.LIST_HEADS) * self._maybe(0.25)]
        middle += self._directory() if self._maybe(0.1) else self._teasers(fewest, most, headed=False)
        return middle + self._block(written.PAGERS) * self._maybe(0.4)


def _weight(source, found):
    """Short lines look like furniture, so they are met more often. Few sources are verse."""
    return 20 if "poetry" in source else 4 if _mean_length(found) < 115 else 1


def _mean_length(found):
    lengths = [len(line.text) for document in found for line in document]
    return sum(lengths) / len(lengths)
