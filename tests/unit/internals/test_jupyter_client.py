import json

import pytest
from jupyter_client.connect import ConnectionFileMixin
from jupyter_client.session import Session

from autograder.internals.jupyter_client import message_parts, socket_address


@pytest.mark.parametrize(("transport", "ip"), [("ipc", "folder/s"), ("tcp", "127.0.0.1")])
def test_addresses_are_those_of_jupyter_client(transport, ip):
    theirs = ConnectionFileMixin(transport=transport, ip=ip, shell_port=5)
    assert socket_address(theirs.get_connection_info(), "shell_port") == theirs._make_url("shell")


def test_the_parts_of_a_message_are_found_between_its_topics_and_its_buffers():
    session = Session(key=b"key")
    message = session.msg("stream", {"text": "hi"}, parent={"msg_id": "asked"}, metadata={"more": 1})
    frames = [*session.serialize(message, ident=[b"a", b"b"]), b"buffer"]
    header, parent, metadata, content = map(json.loads, message_parts(frames))
    assert (header["msg_type"], parent, metadata, content) == (
        "stream",
        {"msg_id": "asked"},
        {"more": 1},
        {"text": "hi"},
    )
