import pytest

from spacy_gi.files import replacing_file, replacing_folder


def test_an_interrupted_write_leaves_the_file(file, tmp_path):
    path = file("kept", "before")
    with pytest.raises(KeyboardInterrupt), replacing_file(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert path.read_text() == "before" and list(tmp_path.iterdir()) == [path]


def test_an_interrupted_write_leaves_the_folder(file, tmp_path):
    path = file("kept", "before")
    with pytest.raises(KeyboardInterrupt), replacing_folder(tmp_path) as draft:
        (draft / "kept").write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "before"


def test_a_private_file_stays_private(file):
    path = file("private", "before")
    path.chmod(0o600)
    with replacing_file(path) as stream:
        stream.write(b"after")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("after", 0o600)
