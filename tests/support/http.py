"""Calling a server that `serving` started."""

import http.client
import json
from contextlib import closing

ROUTE = "/v1/audio/speech"


def start(server, body=None, path=ROUTE, method=None, **headers):
    link = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)
    data = json.dumps(body) if isinstance(body, dict) else body
    link.request(
        method or ("GET" if body is None else "POST"),
        path,
        data,
        {k.replace("_", "-"): v for k, v in headers.items()},
    )
    return closing(link)


def call(server, body=None, path=ROUTE, **headers):
    with start(server, body, path, **headers) as link:
        reply = link.getresponse()
        reply.body = reply.read()
    reply.json = json.loads(reply.body) if "json" in reply.headers["content-type"] else None
    return reply


def active(server):
    return call(server, path="/health").json["active_requests"]


def events(reply):
    return [json.loads(line.removeprefix("data: ")) for line in reply.body.decode().split("\n\n")[:-1]]
