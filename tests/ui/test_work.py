import threading

import pytest

from simlearn.ui.work import Cache


def test_a_visitor_who_waits_for_another_is_told_and_can_be_stopped():
    cache, has_begun, may_end = Cache(2), threading.Event(), threading.Event()
    first = threading.Thread(target=cache.get, args=["key", lambda: (has_begun.set(), may_end.wait(), "first")[-1]])
    first.start()
    has_begun.wait()

    def stop(share, doing):
        raise InterruptedError(doing)

    try:
        with pytest.raises(InterruptedError, match="Waiting"):
            cache.get("key", lambda: "second", stop)
    finally:
        may_end.set()
    assert cache.get("key", lambda: "third") == "first"
