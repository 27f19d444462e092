"""A Hugging Face hub on the loopback interface, with the faults of real networks."""

import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class Hub(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.gets, self.heads = {}, [], 0
        self.faults = {}  # by repo; "" is every repo
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, file, content):
        self.files[f"/{file.repo}/resolve/{file.revision}/{file.path}"] = content

    def handle_error(self, request, address):
        pass


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self):
        hub, path = self.server, unquote(self.path)
        if "/resolve/" not in path:
            return self.reply(404)
        repo, _, rest = path[1:].partition("/resolve/")
        revision = rest.partition("/")[0]
        fault = hub.faults.get(repo) or hub.faults.get("")
        hub.heads += self.command == "HEAD"
        if fault == "silent":
            return time.sleep(20)
        if fault == "portal":
            return self.reply(200, b"<html>Welcome to the hotel</html>", Content_Type="text/html")
        if fault in ("refused", "gated", "busy"):
            status, code = {"refused": (403, ""), "gated": (401, "GatedRepo"), "busy": (503, "")}[fault]
            return self.reply(status, X_Error_Code=code)
        if (content := hub.files.get(path.replace("c" * 40, "main"))) is None:
            return self.reply(404, X_Error_Code="EntryNotFound")
        large = len(content) > 10_000
        digest = hashlib.sha256(content) if large else hashlib.sha1(b"blob %d\0" % len(content) + content)
        if self.command == "HEAD":
            size = 10**16 if fault == "huge" else len(content)
            commit = "c" * 40 if revision == "main" else revision
            return self.reply(200, ETag=f'"{digest.hexdigest()}"', X_Repo_Commit=commit, Content_Length=size)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * (fault != "no ranges")
        hub.gets.append((path, start))
        body = content[start:]
        if large:
            time.sleep(1.5 * (fault == "slow"))
            body = {"truncated": content[start : len(content) // 2], "corrupt": body[::-1]}.get(fault, body)
        self.reply(206 if start else 200, body, Content_Length=len(content) - start)

    do_GET = do_HEAD
