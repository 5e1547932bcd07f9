import errno
import os

import pytest

from splash_sim.core.errors import InputError, RunError
from splash_sim.core.seals import sealed
from splash_sim.core.writing import check_not_input, own_file, write_file, write_files

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and pipes")


@pytest.fixture
def old(tmp_path):
    return write_file(tmp_path / "new folder" / "a.txt", b"old")


def assert_untouched(old):
    assert old.read_text() == "old" and list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EDQUOT])
def test_a_full_disk_keeps_the_old_file_and_names_the_new(old, monkeypatch, code):
    def full(descriptor):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RunError, match=r"a\.txt: cannot be written"):
        write_file(old, b"new", overwrite=True)
    assert_untouched(old)


def test_an_interruption_keeps_the_old_file(old):
    with pytest.raises(KeyboardInterrupt), own_file(old) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert_untouched(old)


def test_a_name_that_cannot_be_a_file_is_bad_input(old):
    for path in (old.parent, old / "below"):
        with pytest.raises(InputError, match="cannot be written"):
            write_file(path, b"new")
    assert_untouched(old)


@posix
def test_a_link_is_written_through_and_the_mode_is_kept(old, tmp_path):
    old.chmod(0o640)
    (link := tmp_path / "link").symlink_to(old)
    write_file(link, "Zoë".encode(), overwrite=True)
    assert link.is_symlink() and old.read_bytes() == "Zoë".encode()
    assert old.stat().st_mode & 0o777 == 0o640


@posix
def test_a_loop_of_links_is_bad_input(tmp_path):
    (link := tmp_path / "link").symlink_to(link)
    with pytest.raises(InputError, match="link: cannot be written"):
        write_file(link, b"new")


@posix
def test_an_input_is_refused_under_any_name(old, tmp_path):
    (tmp_path / "soft").symlink_to(old)
    (tmp_path / "hard").hardlink_to(old)
    for path in (old, tmp_path / "soft", tmp_path / "hard", old.parent / "absent" / ".." / old.name):
        with pytest.raises(InputError, match="is also an input"):
            check_not_input(path, ["absent", old])
    assert_untouched(old)


@posix
def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"new")
        assert reader.read() == b"new" and pipe.is_fifo()


def test_a_sealed_file_may_be_replaced_until_it_is_edited(old):
    old.write_bytes(sealed("a = 1\n").replace(b"\n", b"\r\n"))
    write_file(old, b"new")
    old.write_bytes(sealed("a = 1\n").replace(b"a = 1", b"a = 2"))
    with pytest.raises(InputError, match="--overwrite"):
        write_file(old, b"new")


def test_a_file_of_the_users_stops_all_that_belong_together(old):
    with pytest.raises(InputError, match=r"a\.txt: holds work of yours"):
        write_files({old.with_name("first"): b"new", old: b"new"})
    assert_untouched(old)
