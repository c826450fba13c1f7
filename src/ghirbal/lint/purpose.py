"""What a file is for, by the conventions that projects name their files with."""

import os
import re
from pathlib import Path

_CATALOGUES = {
    ".po",
    ".arb",
    ".xcstrings",
    ".strings",
    ".ftl",
    ".lang",
    ".xlf",
    ".xliff",
    ".resx",
    ".resw",
    ".tmx",
}
# A program called arabic.py or ar.js may as well be a normaliser, so only for these is the name enough.
_DATA = {".json", ".jsonc", ".yaml", ".yml", ".toml", ".ini", ".properties", ".xml"}
_TITLED = {".srt", ".vtt", ".sbv", ".lrc", ".sub", ".ass", ".ssa", ".txt", ".md", ".html"}
# Qt's translations and Android's string resources.
_CATALOGUE_ROOT = re.compile(r"<(?:TS|resources)[\s>]")
_LOCALE_FOLDER = re.compile(
    r"_?locales?|i18n|l10n|intl|langs?|languages|translations?|messages", re.IGNORECASE
)
# The tag of a language that is written in Arabic script, as in ar.json, fa-IR/, messages_ur.properties.
_LANGUAGE = re.compile(
    r"(?:.*[._-])?(?:ar|ary|arz|fa|prs|ur|ps|ckb|sd|ug|arabic|persian|farsi|urdu)(?:[_-](?:[a-z]{2}|arab))?",
    re.IGNORECASE,
)
_SPECIMEN = re.compile(
    r"(?:test|testing|testdata|testcase|spec|fixture|snapshot|snap|golden|mock|expected|example|sample|demo)s?"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HEAD = 1000


def is_locale(name: str, text: str) -> bool:
    """Whether it holds translations: by its format, or by a language tag where locale files keep theirs."""
    path = Path(os.path.abspath(name))  # noqa: PTH100 (resolve would follow links)
    if path.suffix.lower() in _CATALOGUES or (text[:1] == "<" and _CATALOGUE_ROOT.search(text, 0, _HEAD)):
        return True
    near = path.parts[-3:-1]
    filed = any(map(_LOCALE_FOLDER.fullmatch, near))
    tagged = any(map(_LANGUAGE.fullmatch, (*near, path.stem)))
    return (filed and tagged) or (
        path.suffix.lower() in _DATA and (filed or bool(_LANGUAGE.fullmatch(path.stem)))
    )


def is_specimen(name: str) -> bool:
    """Whether it is a test, a fixture or an example. Folders count from the root of its repository."""
    if name == "-":
        return False
    path = Path(os.path.abspath(name))  # noqa: PTH100 (as above)
    root = next((parent for parent in path.parents if os.path.lexists(parent / ".git")), None)
    *folders, file = (path.relative_to(root) if root else Path(name)).parts or [""]
    # A folder's whole name has to say it: a project may be called speed-test.
    words = [re.sub(r"[_.-]", "", folder) for folder in folders]
    # In the name of a document or a catalogue, such a word is part of a title.
    words += [] if path.suffix.lower() in _TITLED | _CATALOGUES else _WORD.findall(file)
    return any(_SPECIMEN.fullmatch(word.lower()) for word in words)
