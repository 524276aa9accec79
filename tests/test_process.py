import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from focus import folders, process
from focus.errors import FocusError, Stopped
from focus.folders import DiskFull, cached, scratch
from focus.process import MEGABYTE, Limits


def gone(pid):
    for _ in range(500):
        try:
            if Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z":
                return True
        except OSError:
            return True
        time.sleep(0.01)
    return False


def test_streams_and_status(write):
    done = process.run(["sh", "-c", "cat; echo no >&2; exit 3"], stdin=write("in", "yes"))
    assert (done.status, done.stdout, done.stderr, done.timed_out) == (3, b"yes", b"no\n", False)
    with pytest.raises(FocusError, match=r"(?s)sh -c.*status 3.*no"):
        done.check()


@pytest.mark.parametrize(("ending", "timed_out"), [("wait", True), ("exit", False)])
def test_children_never_outlive_the_call(ending, timed_out):
    done = process.run(["sh", "-c", f"sleep 600 & echo $!; {ending}"], limits=Limits(seconds=2))
    assert done.timed_out == timed_out
    assert gone(int(done.stdout))


def test_cpu_time_memory_and_output_are_limited():
    assert process.run(["sh", "-c", "while :; do :; done"], limits=Limits(cpu_seconds=1)).timed_out
    # Only a shell command waits for its limits.
    hoard = ["sh", "-c", 'exec "$0" -c "bytearray(1 << 30)"', sys.executable]
    assert "MemoryError" in process.run(hoard, limits=Limits(memory=200 * MEGABYTE)).messages
    flood = process.run(["yes"], limits=Limits(output=MEGABYTE))
    assert (flood.status < 0, len(flood.stdout)) == (True, MEGABYTE)


def test_a_command_has_not_timed_out_because_focus_was_late_to_look(monkeypatch):
    monkeypatch.setattr(process, "_restrict", lambda pid, limits: gone(pid))
    assert not process.run(["true"], limits=Limits(seconds=1e-6)).timed_out


def test_threads_can_run_the_binaries_that_they_have_just_written(tmp_path):
    def status(number):
        return process.run([shutil.copy(shutil.which("true"), tmp_path / str(number))]).status

    with ThreadPoolExecutor(4) as pool:
        assert {*pool.map(status, range(200))} == {0}


def test_a_stop_ends_the_wait():
    stop = threading.Event()
    threading.Timer(0.1, stop.set).start()
    with pytest.raises(Stopped):
        process.run(["sleep", "600"], limits=Limits(stop=stop))


def test_a_cold_cache_is_filled_once_and_never_seen_half_full(tmp_path, monkeypatch):
    monkeypatch.setenv("FOCUS_CACHE", str(tmp_path))
    fills = []

    def fill(folder):
        fills.append(folder)
        (folder / "first").touch()
        if len(fills) == 1:
            raise FocusError("cut short")
        time.sleep(0.1)
        (folder / "second").touch()

    with pytest.raises(FocusError):
        cached("entry", fill)
    with ThreadPoolExecutor(4) as pool:
        found = [*pool.map(lambda _: len([*cached("entry", fill).glob("[!.]*")]), range(4))]
    assert (found, len(fills)) == ([2] * 4, 2)


def test_a_live_scratch_folder_is_not_swept():
    with scratch() as first, scratch() as second:
        assert first.exists()
    assert not first.exists()
    assert not second.exists()


def test_children_and_scratch_folders_do_not_outlive_a_killed_focus(tmp_path):
    os.mkfifo(said := tmp_path / "said")
    script = f"""
from pathlib import Path
from focus import folders, process
with folders.scratch(Path({str(tmp_path)!r})) as folder:
    process.run(["sh", "-c", "sleep 600 & echo $$ $! >../said; wait"], folder=folder)
"""
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        children = [*map(int, said.read_text().split())]
        parent.kill()
    assert [*map(gone, children)] == [True, True]
    # As if another had been killed before it could hold its folder.
    (tmp_path / f"focus-scratch-{os.getuid()}-bare").mkdir()
    assert len([*tmp_path.iterdir()]) == 3
    with scratch(tmp_path):
        pass
    assert [*tmp_path.iterdir()] == [said]


def test_a_shell_command_does_nothing_if_focus_dies_before_it_is_tied(tmp_path):
    script = """
import os
from focus import process
process._tie = lambda _, group, __: (print(group, flush=True), os._exit(0))
process.run(["sh", "-c", "touch ran; sleep 5"])
"""
    assert gone(int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)))
    assert [*tmp_path.iterdir()] == []


def test_a_child_may_close_its_descriptors_and_gets_the_usual_ones():
    script = "import os; print(os.open('/', 0)); os.closerange(3, 999); print('alive')"
    assert process.run([sys.executable, "-c", script]).stdout.split() == [b"3", b"alive"]


def test_a_link_named_like_a_scratch_folder_is_not_followed(tmp_path, write):
    kept = write("mine/notes", "text")
    (tmp_path / f"focus-scratch-{os.getuid()}-link").symlink_to(kept.parent)
    with scratch(tmp_path):
        assert [*kept.parent.iterdir()] == [kept]


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: (entry / "tool").write_text("texx"),
        lambda entry: (entry / "tool").write_text(""),
        lambda entry: (entry / "tool").chmod(0o644),
        lambda entry: (entry / "notes").unlink(),
        lambda entry: (entry / ".seal").write_bytes(b"\xff"),
        lambda entry: [file.unlink() for file in entry.iterdir()],
        lambda entry: (shutil.rmtree(entry), entry.touch()),
    ],
)
def test_a_damaged_cache_entry_is_made_again(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("FOCUS_CACHE", str(tmp_path))

    def fill(folder):
        (folder / "notes").touch()
        (folder / "tool").touch(0o755)
        (folder / "tool").write_text("text")

    entry = cached("entry", fill)
    (entry / "notes").write_text("added later")
    assert (cached("entry", fill) / "notes").read_text() == "added later"
    damage(entry)
    assert cached("entry", fill) == entry
    assert ((entry / "tool").read_text(), (entry / "notes").read_text()) == ("text", "")


def test_a_full_disk_is_an_error_and_never_a_result(tmp_path, monkeypatch):
    with pytest.raises(DiskFull):
        process.run(["cp", sys.executable, "/dev/full"], folder=tmp_path, environment={})
    with pytest.raises(DiskFull), scratch(tmp_path):
        Path("/dev/full").write_text("text")
    monkeypatch.setattr(folders, "LEAST_ROOM", 1 << 62)
    with pytest.raises(DiskFull):
        process.run(["true"])
