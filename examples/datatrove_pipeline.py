"""From web pages to deduplicated Arabic text: python examples/datatrove_pipeline.py PAGES OUTPUT

PAGES is a folder of JSON Lines with a page's HTML under "html". For a crawl, use datatrove's WarcReader.
Needs: pip install ".[datatrove]" "datatrove>=0.8" trafilatura
"""

import argparse

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.dedup.exact_dedup import (
    ExactDedupConfig,
    ExactDedupFilter,
    ExactDedupSignature,
    ExactFindDedups,
)
from datatrove.pipeline.extractors import Trafilatura
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter
from datatrove.utils.hashing import HashConfig

from ghirbal.integrations.datatrove import GhirbalFilter


def text_of(document) -> str:
    return document.text


def main(pages, output, tasks):
    same_text = ExactDedupConfig(text_of, hash_config=HashConfig(hash_fc="sha1"))
    sift = [
        JsonlReader(pages, text_key="html"),
        Trafilatura(timeout=10, deduplicate=False),
        # Before the signatures: a damaged copy equals its original only once it is repaired.
        GhirbalFilter(exclusion_writer=JsonlWriter(f"{output}/dropped")),
        JsonlWriter(f"{output}/sifted"),
        ExactDedupSignature(f"{output}/signatures", same_text),
    ]
    match = [ExactFindDedups(f"{output}/signatures", f"{output}/matches", same_text)]
    deduplicate = [
        JsonlReader(f"{output}/sifted"),
        ExactDedupFilter(f"{output}/matches", same_text, JsonlWriter(f"{output}/duplicates")),
        JsonlWriter(f"{output}/kept"),
    ]
    for name, steps, count in (
        ("sift", sift, tasks),
        ("match", match, 1),
        ("deduplicate", deduplicate, tasks),
    ):
        LocalPipelineExecutor(steps, tasks=count, logging_dir=f"{output}/logs/{name}").run()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pages")
    parser.add_argument("output")
    parser.add_argument("--tasks", type=int, default=1, help="processes; each reads whole files")
    main(**vars(parser.parse_args()))
