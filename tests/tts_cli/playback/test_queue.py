import threading

from tests.support.processes import until
from tts_cli.playback import channel, queue
from tts_cli.playback.queue import queued


def test_a_later_call_waits_until_the_earlier_has_finished():
    has_turn = threading.Event()

    def later():
        with queued(interrupt=False) as ticket:
            ticket.wait()
            has_turn.set()

    with queued(interrupt=False) as ticket:
        ticket.wait()
        threading.Thread(target=later).start()
        assert not has_turn.wait(0.2)
    assert has_turn.wait(30)


def test_a_paused_call_holds_up_no_other_and_only_a_stop_ends_it():
    stopped = threading.Event()
    with queued(interrupt=False, stop=stopped.set) as book:
        book.set_paused(True)
        with queued(interrupt=True) as remark:
            assert remark.has_turn() and not book.is_stopped() and queue.names() == [remark.name, book.name]
            book.set_paused(False)
            assert not book.has_turn()
        book.set_paused(True)
        assert queue.stop_all() == 1 and until(stopped.is_set)


def test_an_action_goes_to_the_call_that_is_sounding_and_a_dead_socket_is_cleared():
    with queued(interrupt=False) as first, queued(interrupt=False) as second:
        dead = first.path.with_name("player-00000000")
        dead.touch()
        with (
            channel.answering(first.name, lambda action: {"first": action}),
            channel.answering(second.name, lambda action: {"second": action}),
        ):
            assert channel.ask("pause") == {"first": "pause"} and not dead.exists()
            first.set_paused(True)
            assert channel.ask("next") == {"second": "next"}
        assert channel.ask("status") is None
