"""What the kernels of `ghirbal.web` compute, stated in plain Python."""

import re
from collections import Counter

import numpy as np

from ghirbal.web import characters, vocabulary
from ghirbal.web.features import FEATURES, HEAD, PARAGRAPH, TAIL, word_key
from ghirbal.web.lines import BLANK, BREAK
from ghirbal.web.network import INPUTS, STATES
from ghirbal.web.site_lines import SAMPLE

KINDS, LETTERS = characters.kinds().tolist(), characters.letters().tolist()
MARKERS = re.compile(r"\A[ *+#\N{BULLET}-]* ")
LINK = re.compile(r"\A\[([^\]]+)\]\([^\[]*\)\Z")


def lines_of(text):
    return [line.strip(BLANK) for line in BREAK.split(text) if line.strip(BLANK)]


def without(text, removed):
    """`removed` has a boolean for each line that is not blank."""
    flags, kept, going = iter(removed), [], False
    for line, end in zip(BREAK.split(text), [*BREAK.findall(text), ""], strict=True):
        going = next(flags) if line.strip(BLANK) else going
        kept += [line, end] * (not going)
    while going and kept and not kept[-2].strip(BLANK):
        del kept[-2:]
    return "".join(kept[:-1] if going else kept)


def _kind(character):
    return characters.KINDS[KINDS[ord(character)]] if ord(character) < 1 << 16 else "symbol"


def _letters(text):
    return [LETTERS[ord(c)] for c in text if _kind(c) in ("arabic", "latin")]


def _words(text):
    spaced = "".join(c if _kind(c) in ("arabic", "latin", "mark", "ignored") else " " for c in text)
    return [word_key(_letters(word)) for word in spaced.split(" ") if _letters(word)]


LISTED = {word_key(_letters(word)): kind for word, kind in vocabulary.words().items()}


def _ending(tail):
    while len(tail) > 1 and _kind(tail[-1]) in ("ignored", "space"):
        tail = tail[:-1]
    kinds = list(map(_kind, tail[-3:]))
    dots = "ellipsis" in kinds[-2:] or ["stop", "stop"] in (kinds[-2:], kinds[:2])
    return "ellipsis" if dots else kinds[-1], (_letters(tail[-4:]) or [0])[-1]


def features(text):
    """A row of `FEATURES` for each line of a page."""
    lines = [LINK.sub(r"\1", MARKERS.sub("", line)).encode() for line in lines_of(text)]
    rows, title, topic, seen, openers, rhymes, lengths = [], {}, {}, {}, [], [], [0, 0, 0]
    for number, line in enumerate(lines):
        head = line[:HEAD].decode(errors="ignore")
        tail = line.decode()[len(line[:-TAIL].decode(errors="ignore")) :] if len(line) > HEAD else head
        words = _words(head)
        others = [word for word in words if word not in LISTED]
        row = Counter(map(_kind, head)) + Counter(f"{LISTED.get(word, 'other')} words" for word in words)
        ending, rhyme = _ending(tail)
        row[f"ends with {ending}"] = row[f"starts with {_kind(head[0])}"] = 1
        row["starts with waw"] = head[0] == "و"
        row["starts alike"] = bool(words) and openers[-3:].count(words[0])
        row["ends with more"] = any(LISTED.get(word) == "more" for word in _words(tail)[-1:])
        row["rhymes"] = rhyme and rhymes[-2:].count(rhyme)
        row["length"] = len(line) // 16
        for back in (1, 2, 3):
            row[f"length change {back}"] = (
                16 * abs(len(line) - lengths[-back]) // max(len(line), lengths[-back])
            )
        # Each table remembers the last key that fell in a slot.
        row["title words"] = sum(title.get(word >> 20) == word for word in others)
        row["topic words"] = sum(topic.get(word >> 20) == word for word in others)
        title |= {word >> 20: word for word in words if number == 0}
        topic |= {word >> 20: word for word in words if len(line) >= PARAGRAPH}
        key = word_key(words)
        earlier_key, earlier = seen.get(key >> 20, (0, None))
        if key and key == earlier_key:
            row["stands earlier"] = earlier["stands later"] = 1
        seen[key >> 20] = key, row
        row["lines before"], row["lines after"] = number, len(lines) - 1 - number
        row["paragraphs"] = sum(len(line) >= PARAGRAPH for line in lines)
        rows.append(row)
        row["title length"] = rows[0]["other words"]
        openers, rhymes, lengths = [*openers, words and words[0]], [*rhymes, rhyme], [*lengths, len(line)]
    return [[min(row[name], 255) for name in FEATURES] for row in rows]


def odds(layers, counts):
    """The network, on one page."""

    def dense(layer, values):
        return values @ layer[:, :-1].T + layer[:, -1]

    first, *middle, last = layers
    hidden = dense(first, np.log1p(counts[:, :INPUTS].astype(float))).clip(0)
    for gating, mixing in zip(middle[::2], middle[1::2], strict=True):
        gates, values = np.split(dense(gating, hidden), 2, axis=1)
        gates, states = (0.5 + 0.5 * gates / (1 + abs(gates))) ** 2, np.zeros_like(values)
        for unit in range(STATES):
            state = 0
            for line in range(len(counts))[:: 1 if unit < STATES // 2 else -1]:
                states[line, unit] = state
                state += gates[line, unit] * (values[line, unit] - state)
        hidden = dense(mixing, np.hstack([hidden, states])).clip(0)
    return dense(last, hidden)[:, 0]


def site_evidence(texts, sites):
    """For each line, the other pages of its site and those that have it. No site may be past `SAMPLE`."""
    pages = list(map(lines_of, texts))
    by_site = {}
    identities = [
        site
        and len(page) > 1
        and (re.sub("[0-9٠-٩]", "", page[0]), max(page[1:], key=lambda x: len(x.encode())))
        for page, site in zip(pages, sites, strict=True)
    ]
    for page, site, identity in zip(pages, sites, identities, strict=True):
        if identity:
            by_site.setdefault(site, {}).setdefault(identity, page)
    for page, site, identity in zip(pages, sites, identities, strict=True):
        sample = list(by_site[site].values()) if identity else [page]
        assert len(sample) <= SAMPLE
        yield from ((len(sample) - 1, max(sum(line in one for one in sample) - 1, 0)) for line in page)
