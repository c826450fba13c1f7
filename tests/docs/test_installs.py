"""Every install that the manual or an example gives, made in an empty environment and then used.

The other tests run beside every extra, where a missing dependency cannot show. uv stands in for pip.
"""

import os
import re
import shlex
import subprocess
import sys

import pytest
from support import needs
from support.cluster import private_environment
from support.files import ARTICLE, documents, write
from support.manual import PAGES, ROOT, blocks

pytestmark = pytest.mark.skipif(not os.environ.get("GHIRBAL_TEST_EVERYTHING"), reason="needs a package index")

TEXT = "\n".join(file.read_text("utf-8") for file in [*PAGES, *sorted((ROOT / "examples").glob("*.py"))])
# .ci/run makes these two itself.
INSTALLS = sorted(
    install
    for install in set(re.findall(r'pip install (?:-q )?((?:-e )?"?\.[^`&\n]*?) ?(?:[`&]|$)', TEXT, re.M))
    if not re.search(r"\[(dev|test)]", install)
)
# What the reader goes on to do, by a word of the install. Every install must also run the demo.
USES = {
    "bench": f"python {shlex.quote(str(ROOT))}/benchmarks/speed.py corpus --megabytes 0.1 --repeats 1",
    "datatrove": "python recipe.py && test -s kept/00000.jsonl.gz",
    "ray": "ghirbal clean corpus -o on-ray --engine ray --jobs 1",
    "s3": "python -c 'import fsspec; fsspec.get_filesystem_class(\"s3\")'",
    "tokens": "ghirbal tokens --tokenizer vocab.txt",
    "trafilatura": f"python {shlex.quote(str(ROOT))}/examples/datatrove_pipeline.py pages out"
    " && test -s out/kept/00000.jsonl.gz",
}


def test_each_use_follows_an_install_that_is_documented():
    assert USES.keys() <= set(re.findall(r"\w+", " ".join(INSTALLS)))


@pytest.fixture
def work(tmp_path):
    write(tmp_path / "corpus/0.parquet", documents(50))
    write(tmp_path / "pages/0.jsonl", [{"html": f"<html><body><p>{ARTICLE}</p></body></html>"}])
    (tmp_path / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\nفي\n", "utf-8")
    recipe = next(
        block.text for block in blocks(ROOT / "docs/reference/recipes.md") if "datatrove" in block.text
    )
    (tmp_path / "recipe.py").write_text(recipe, "utf-8")
    return tmp_path


@pytest.mark.posix
@pytest.mark.parametrize("install", INSTALLS)
def test_an_install_is_enough_for_its_use(install, work, tmp_path_factory):
    uv, venv = needs("uv").find_uv_bin(), work / "venv"
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, venv], check=True)
    subprocess.run(
        [uv, "pip", "install", "-q", "--python", venv, *shlex.split(install)], cwd=ROOT, check=True
    )
    with private_environment() as (environment, _):
        environment |= {
            "PATH": f"{venv / 'bin'}{os.pathsep}{os.defpath}",
            "PYTHONPATH": "",
            "HF_HUB_OFFLINE": "1",
            "NUMBA_CACHE_DIR": str(tmp_path_factory.getbasetemp() / "kernels"),
        }
        for use in ["ghirbal demo", *filter(None, map(USES.get, sorted(set(re.findall(r"\w+", install)))))]:
            subprocess.run(["bash", "-c", use], cwd=work, env=environment, check=True)
