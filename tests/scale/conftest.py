import os
import uuid
from contextlib import closing

import pytest
from support import needs, store
from support.scale import corpus_in, results

import ghirbal


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return corpus_in(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="session")
def cleaned(corpus, tmp_path_factory):
    """What one worker makes of the corpus."""
    output = tmp_path_factory.mktemp("cleaned")
    report = ghirbal.clean(corpus, output, jobs=1)
    assert report.kept and report.dropped and report.repaired
    return results(output)


@pytest.fixture(scope="session")
def store_port():
    needs("s3fs"), needs("moto"), needs("flask")
    with store.moto() as port:
        yield port


class Bucket:
    """A new bucket. ghirbal reaches it through `proxy`, and the test's own `fs` directly."""

    def __init__(self, port, proxy):
        self.proxy, self.name = proxy, uuid.uuid4().hex
        self.url = f"s3://{self.name}"
        self.fs = needs("s3fs").S3FileSystem(
            endpoint_url=f"http://127.0.0.1:{port}", use_listings_cache=False
        )
        self.fs.mkdir(self.name)

    def put(self, folder, prefix="in"):
        for path in filter(lambda path: path.is_file(), folder.rglob("*")):
            self.fs.pipe_file(f"{self.name}/{prefix}/{path.relative_to(folder)}", path.read_bytes())
        return f"{self.url}/{prefix}"

    def results(self, prefix="out"):
        root = f"{self.name}/{prefix}/"
        paths = [path for path in self.fs.find(root) if "/.ghirbal/" not in path]
        return {path.removeprefix(root): self.fs.cat_file(path) for path in paths}


@pytest.fixture
def bucket(store_port, monkeypatch):
    with closing(store.Proxy(store_port)) as proxy:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            monkeypatch.delenv(name)
        for name, value in store.settings(proxy.server_port).items():
            monkeypatch.setenv(name, value)
        needs("s3fs").S3FileSystem.clear_instance_cache()
        yield Bucket(store_port, proxy)


@pytest.fixture
def datasets(tmp_path, monkeypatch):
    """The package, offline and with a cache of its own."""
    module = needs("datasets")
    monkeypatch.setattr(needs("huggingface_hub.constants"), "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(module.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(module.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    for name in ("HF_DATASETS_CACHE", "DOWNLOADED_DATASETS_PATH", "EXTRACTED_DATASETS_PATH"):
        monkeypatch.setattr(module.config, name, tmp_path / "cache" / name)
    return module
