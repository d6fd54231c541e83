import pytest

from footnoted import Settings, UsageError
from footnoted.temporal.connection import is_embedded

SAVED = "FOOTNOTED_TASK_QUEUE=café\r\n# Réglages de l’équipe\r\nTEMPORAL_ADDRESS=127.0.0.1:1\r\n"


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FOOTNOTED_TASK_QUEUE", raising=False)
    monkeypatch.delenv("TEMPORAL_ADDRESS", raising=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_are_the_same_however_the_file_was_saved(tmp_path, encoding):
    (tmp_path / ".env").write_bytes(SAVED.encode(encoding))
    assert (Settings().task_queue, is_embedded()) == ("café", False)


def test_an_encoding_that_cannot_be_told_is_refused_by_name(tmp_path):
    (tmp_path / ".env").write_bytes(b"A\0=\x001\0")
    with pytest.raises(UsageError, match=r"\.env is not valid utf-8 text\. Save it as UTF-8"):
        Settings.load()
