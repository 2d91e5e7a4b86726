import pytest

from autograder.kernel import wire
from autograder.kernel.channel import Channel, Remote


def scripted(*replies, fatal=()):
    """Return a channel whose other side gives these replies in turn, and the list of what was sent to it."""
    sent, remaining = [], iter(replies)

    def exchange(data):
        sent.append(wire.decode(data, borrow=lambda number: f"function {number}"))
        return wire.encode(next(remaining))

    return Channel(exchange, fatal), sent


def test_calls_of_the_other_side_are_served_until_it_replies():
    channel, sent = scripted({"call": 1, "with": (([3, 1],), {"reverse": True})}, {"value": "done"})
    assert channel.request({"functions": [abs, sorted]}) == {"value": "done"}
    assert sent == [{"functions": ["function 0", "function 1"]}, {"value": [3, 1]}]


def test_a_function_that_comes_back_is_the_same_function():
    ours, theirs = Channel(None), Channel(None)
    borrowed = theirs.decode(ours.encode({"functions": [abs, len]}))
    assert all(isinstance(function, Remote) for function in borrowed["functions"])
    assert ours.decode(theirs.encode(borrowed)) == {"functions": [abs, len]}


def test_calling_a_remote_function_is_a_request():
    channel, sent = scripted({"value": 7}, {"error": "TypeError", "message": "too many"})
    assert Remote(channel, 2)(1, by=3) == 7
    assert sent == [{"call": 2, "with": ((1,), {"by": 3})}]
    with pytest.raises(ValueError, match="too many"):
        Remote(channel, 2)()


def test_an_error_in_our_function_goes_to_the_caller_unless_it_is_fatal():
    call = {"call": 0, "with": ((1, 0), {})}
    channel, sent = scripted(call, {"value": None})
    channel.request({"function": divmod})
    assert sent[1]["error"] == "ZeroDivisionError"
    channel, _ = scripted(call, fatal=(ZeroDivisionError,))
    with pytest.raises(ZeroDivisionError):
        channel.request({"function": divmod})


@pytest.mark.parametrize("reply", [[1], {}, {"other": 1}])
def test_a_reply_of_another_form_is_garbage(reply):
    channel, _ = scripted(reply)
    with pytest.raises(wire.Garbage):
        channel.request({})


def test_a_function_that_we_never_shared_is_garbage():
    channel = Channel(None)
    channel.encode({"function": abs})
    with pytest.raises(wire.Garbage):
        channel.decode(b'{"function": -2}')
