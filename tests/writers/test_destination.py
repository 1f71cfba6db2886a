import os
import threading

import pytest

from karyoseg.errors import KaryosegError
from karyoseg.writers.destination import output_file, output_folder


def publish(folder, files, owner="run"):
    with output_folder(folder, owner) as scratch:
        for name, text in files.items():
            (scratch / name).parent.mkdir(exist_ok=True)
            (scratch / name).write_text(text)


def texts(folder):
    return {p.name: p.read_text() for p in folder.rglob("*.txt") if ".karyoseg" not in p.parts}


def test_a_new_set_replaces_ours_and_leaves_the_users(tmp_path):
    publish(tmp_path, {"a.txt": "1", "plots/old.txt": "1", "edited.txt": "1"})
    publish(tmp_path, {"peaks.txt": "1"}, owner="cohort")
    (tmp_path / "plots/mine.txt").write_text("mine")
    (tmp_path / "edited.txt").write_text("mine")
    publish(tmp_path, {"a.txt": "2"})
    expected = {"a.txt": "2", "mine.txt": "mine", "edited.txt": "mine", "peaks.txt": "1"}
    assert texts(tmp_path) == expected


@pytest.mark.parametrize("was_ours", [False, True])
def test_a_clash_with_the_users_file_changes_nothing(tmp_path, was_ours):
    publish(tmp_path, {"a.txt": "1"} | ({"z.txt": "1"} if was_ours else {}))
    (tmp_path / "z.txt").write_text("mine")
    with pytest.raises(KaryosegError, match=r"z\.txt exists"):
        publish(tmp_path, {"a.txt": "2", "z.txt": "2"})
    assert texts(tmp_path) == {"a.txt": "1", "z.txt": "mine"}


def test_a_stop_between_two_moves_orphans_no_file(tmp_path, monkeypatch):
    publish(tmp_path, {"a.txt": "1", "b.txt": "1"})
    replace = os.replace

    def stop_at_b(source, target):
        if str(target).endswith("b.txt"):
            raise KeyboardInterrupt
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", stop_at_b)
        publish(tmp_path, {"a.txt": "2", "b.txt": "2"})
    publish(tmp_path, {"a.txt": "3", "b.txt": "3"})
    assert texts(tmp_path) == {"a.txt": "3", "b.txt": "3"}


def test_a_second_writer_is_turned_away(tmp_path):
    errors = []

    def second():
        try:
            publish(tmp_path, {"a.txt": "second"})
        except KaryosegError as error:
            errors.append(str(error))

    with output_folder(tmp_path, "run") as scratch:
        (scratch / "a.txt").write_text("first")
        thread = threading.Thread(target=second)
        thread.start()
        thread.join()
    assert "Another karyoseg run" in errors[0]
    assert texts(tmp_path) == {"a.txt": "first"}


def test_a_failed_file_leaves_nothing(tmp_path):
    with pytest.raises(ZeroDivisionError), output_file(tmp_path / "a.txt") as scratch:
        scratch.write_text("half")
        raise ZeroDivisionError
    assert list(tmp_path.iterdir()) == []


def test_an_empty_file_may_be_filled_but_a_link_is_not_replaced(tmp_path):
    (tmp_path / "empty.txt").touch()
    (tmp_path / "link.txt").symlink_to(tmp_path / "empty.txt")
    with pytest.raises(KaryosegError, match="exists"), output_file(tmp_path / "link.txt"):
        pass
    with output_file(tmp_path / "empty.txt") as scratch:
        scratch.write_text("1")
    assert (tmp_path / "empty.txt").read_text() == "1"
