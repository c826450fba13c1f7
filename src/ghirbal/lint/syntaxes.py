"""Which reader a file gets."""

from pathlib import PurePath

from ghirbal.lint import code, data, documents
from ghirbal.lint.passages import TEXT, Syntax

BY_SUFFIX = {
    f".{suffix}": syntax
    for suffixes, syntax in (
        ("txt text log", TEXT),
        ("rst", documents.RESTRUCTURED),
        ("json jsonl ndjson jsonc geojson arb har webmanifest xcstrings", data.JSON),
        ("ipynb", data.NOTEBOOK),
        ("po pot", data.GETTEXT),
        ("csv", data.CSV),
        ("tsv tab", data.TSV),
        ("ini cfg conf properties lang env strings ftl desktop", data.PAIRS),
        ("yaml yml", data.YAML),
        ("md markdown mdx qmd rmd", documents.MARKDOWN),
        ("html htm xhtml vue svelte hocr", documents.HTML),
        ("xml svg xlf xliff resx resw xaml plist ui tmx", documents.XML),
        ("ttml dfxp", documents.TIMED_TEXT),
        ("srt sbv lrc sub", documents.SUBTITLES),
        ("vtt", documents.WEBVTT),
        ("ass ssa", documents.SUBSTATION),
    )
    for suffix in suffixes.split()
}


def syntax_of(name: str, text: str) -> Syntax:
    path = PurePath(name)
    suffix = path.suffix.lower()
    if suffix in BY_SUFFIX:
        return BY_SUFFIX[suffix]
    if text.startswith("<?xml"):
        return documents.XML  # Qt's translations share .ts with TypeScript.
    if name == "-":
        return data.JSON if text.lstrip().startswith(('{"', "{\n", "{\r", '["', "[{", "[\n", "[\r")) else TEXT
    return code.for_pattern(f"*{suffix}" if suffix else path.name)
