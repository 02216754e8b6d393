"""Fetching corpora, with files and a failing download made for the test."""

import hashlib

import pooch
import pytest

from dl4nlp_ref import corpora


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    def offline(*args, **kwargs):
        raise ConnectionError

    monkeypatch.setattr(pooch.HTTPDownloader, "__call__", offline)
    monkeypatch.setenv("DL4NLP_CORPORA", str(tmp_path))
    return corpora.Corpus("A credit.", "a/b", {"c.txt": hashlib.sha256(b"text").hexdigest()})


def test_a_cached_file_is_used_and_credited(corpus, tmp_path, capsys):
    (tmp_path / "c.txt").write_bytes(b"text")
    assert corpus.fetch("c.txt") == [tmp_path / "c.txt"]
    assert "A credit." in capsys.readouterr().out


def test_without_a_network_the_error_names_file_address_and_folder(corpus, tmp_path):
    with pytest.raises(OSError, match=f"https://.*/a/b/c.txt .* as c.txt in the folder {tmp_path}"):
        corpus.fetch("c.txt")
