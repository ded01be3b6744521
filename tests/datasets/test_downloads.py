import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import alignarena as aa
from alignarena_datasets.downloads import PublicFile

CONTENT = b"1 2\n2 3\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A file in the catalogue's form, and the path that a loopback server serves it from."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    original = tmp_path / "g.txt"
    original.write_bytes(CONTENT)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{http.server_port}/g.txt"
        yield PublicFile("toy/g.txt", hashlib.sha256(CONTENT).hexdigest(), url), original
        http.shutdown()


def test_a_file_is_downloaded_once(served):
    file, original = served
    assert file.fetch().read_bytes() == CONTENT
    original.unlink()
    assert file.fetch().read_bytes() == CONTENT


def test_a_damaged_copy_in_the_cache_is_replaced(served):
    file, _ = served
    file.fetch().write_bytes(b"1")
    assert file.fetch().read_bytes() == CONTENT


def test_a_changed_download_is_not_kept(served, tmp_path):
    file, original = served
    original.write_bytes(b"9 9\n")
    with pytest.raises(aa.InputError, match="wrong SHA-256"):
        file.fetch()
    assert not list((tmp_path / "cache" / "toy").iterdir())


def test_a_failed_download_says_which_file_to_put_where(served, tmp_path):
    file, original = served
    original.unlink()
    with pytest.raises(aa.InputError, match=f"Download {file.url} and save it as") as error:
        file.fetch()
    place = tmp_path / "cache" / "toy" / "g.txt"
    assert str(place) in str(error.value)
    place.write_bytes(CONTENT)
    assert file.fetch() == place


def test_the_data_folder_comes_first_and_is_checked(served, tmp_path, monkeypatch):
    file, _ = served
    own = tmp_path / "data" / "toy" / "g.txt"
    own.parent.mkdir(parents=True)
    own.write_bytes(CONTENT)
    monkeypatch.setenv("ALIGNARENA_DATA", str(tmp_path / "data"))
    assert file.fetch() == own
    own.write_bytes(b"9 9\n")
    with pytest.raises(aa.InputError, match="not the published file"):
        file.fetch()
