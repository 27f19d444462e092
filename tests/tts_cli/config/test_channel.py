import ctypes
import pickle
import stat
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from queue import SimpleQueue

import pytest

from tts_cli.config import channel
from tts_cli.config.runtime_dir import meeting_place

if sys.platform == "win32":
    import _winapi

    from tts_cli.config import windows_access
    from tts_cli.config.channel import named_pipe

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="tests/test_windows.py runs it under Wine")


def echo(link):
    link.send(*link.receive())


def echoed(data):
    with closing(channel.call("echo", 30)) as link:
        link.send("say", {"text": "Où ça?"}, data)
        return link.receive()


def test_many_callers_at_once_each_get_their_own_answer_whole():
    sent = [bytes([number]) * number * 40_000 for number in range(16)]
    with channel.answering("echo", echo), ThreadPoolExecutor(16) as pool:
        assert list(pool.map(echoed, sent)) == [("say", {"text": "Où ça?"}, data) for data in sent]


def test_a_thread_sends_while_another_waits_to_receive():
    with channel.answering("echo", echo), closing(channel.call("echo", 30)) as link:
        threading.Timer(0.2, link.send, ["late"]).start()
        assert link.receive().kind == "late"


def test_what_was_sent_before_closing_still_arrives():
    ended = SimpleQueue()

    def answer(link):
        link.send("last")
        link.close()
        ended.put(True)

    with channel.answering("brief", answer), closing(channel.call("brief", 30)) as link:
        assert ended.get(timeout=30) and link.receive().kind == "last"
        with pytest.raises(ConnectionError):
            link.receive()
        with pytest.raises(OSError):
            link.send("anyone?")


@pytest.mark.parametrize("size", [0, 10**7], ids=["receiving", "sending"])
def test_a_peer_that_hangs_is_not_waited_for(size):
    done = threading.Event()
    with channel.answering("hung", lambda link: done.wait(30)), closing(channel.call("hung", 30)) as link:
        link.set_timeout(0.1)
        with pytest.raises(TimeoutError):
            link.send("hello", None, bytes(size))
            link.receive()
        done.set()


@pytest.mark.parametrize("text", [pickle.dumps(["say", None]), b"7", b"[]"])
def test_only_json_of_our_shape_is_a_message(text):
    def answer(link):
        link.connection.sendall(channel.LENGTHS.pack(len(text), 0) + text)

    with channel.answering("odd", answer), pytest.raises(ConnectionError, match="not a message"):
        channel.call("odd", 30).receive()


def test_an_address_that_was_left_behind_answers_nobody_and_can_be_taken_again():
    (meeting_place() / "echo").write_text("0123abcd")
    with pytest.raises(OSError):
        echoed(b"")
    with channel.answering("echo", echo):
        assert echoed(b"again").data == b"again"
    assert not list(meeting_place().iterdir())


@pytest.mark.posix("modes")
def test_only_this_user_can_open_the_socket_and_a_folder_that_others_can_is_refused():
    with channel.answering("echo", echo):
        modes = [stat.S_IMODE(path.stat().st_mode) for path in (meeting_place(), channel.address("echo"))]
        assert modes == [0o700, 0o600]
        meeting_place().chmod(0o755)
        with pytest.raises(PermissionError, match="open to other users"):
            echoed(b"")


def access_list(handle):
    """As Windows writes one: flags, then (type;flags;rights;;;who) for each entry."""
    descriptor, text = ctypes.c_void_p(), ctypes.c_wchar_p()
    calls, dacl = windows_access.advapi32, 4
    assert not calls.GetSecurityInfo(ctypes.c_void_p(handle), 1, dacl, *[None] * 4, ctypes.byref(descriptor))
    calls.ConvertSecurityDescriptorToStringSecurityDescriptorW(descriptor, 1, dacl, ctypes.byref(text), None)
    return text.value


@on_windows
def test_the_pipe_gives_access_to_this_user_alone():
    with channel.answering("echo", echo):
        for _ in range(2):
            with closing(channel.call("echo", 30)) as link:
                _, entry = access_list(link.connection.handle).split("(")
                assert entry.startswith("A;") and entry.endswith(f";{windows_access.user()})")


@on_windows
def test_a_pipe_that_another_owns_under_our_old_name_is_sent_nothing():
    (meeting_place() / "echo").write_text("0ddba11")
    with windows_access.security_attributes("O:BAD:(A;;FA;;;WD)") as attributes:
        try:
            pipe = _winapi.CreateNamedPipe(named_pipe.PREFIX + "0ddba11", 3, 0, 1, 99, 99, 0, attributes)
        except OSError:
            pytest.skip("only an administrator can give a pipe another owner")
    with pytest.raises(PermissionError, match="another user's"):
        echoed(b"secret")
    with pytest.raises(BrokenPipeError):
        _winapi.ReadFile(pipe, 99)
    _winapi.CloseHandle(pipe)


@on_windows
@pytest.mark.wine_lacks("FILE_FLAG_FIRST_PIPE_INSTANCE")
def test_a_name_that_is_taken_is_not_shared(monkeypatch):
    monkeypatch.setattr(named_pipe.os, "urandom", bytes)
    with channel.answering("echo", echo), pytest.raises(PermissionError):
        named_pipe.Listener(meeting_place() / "second")
