"""A Hugging Face hub on the loopback interface, with the faults of real networks."""

import hashlib
import json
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
        self.script = []  # faults for the next transfers of large files, one each
        self.xet = None  # or how it fails: "broken", or "no token"
        self.requests, self.lists, self.busy_until = [], True, 0
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, file, content):
        self.files[f"/{file.repo}/resolve/{file.revision}/{file.path}"] = content

    def add_model(self, model, folder):
        """Serve the folder's files at the model's published paths and revisions, with its first voice."""
        voice = model.voices[0].files if model.voices else ()
        for file in (*model.files.values(), *model.language_files.values(), *voice):
            self.add(file, (folder / file.path).read_bytes())

    def add_repo(self, repo, folder):
        for path in folder.rglob("*"):
            if path.is_file():
                self.files[f"/{repo}/resolve/main/{path.relative_to(folder).as_posix()}"] = path.read_bytes()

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

    def list(self, repo):
        prefix = f"/{repo}/resolve/main/"
        files = {
            path.removeprefix(prefix): data
            for path, data in self.server.files.items()
            if path.startswith(prefix)
        }
        if not files:
            return self.reply(404, X_Error_Code="RepoNotFound")
        siblings = [{"rfilename": path, "size": len(data)} for path, data in files.items()]
        self.reply(200, json.dumps({"id": repo, "siblings": siblings}).encode())

    def do_HEAD(self):
        hub, path = self.server, unquote(self.path)
        hub.requests.append((path, self.headers.get("User-Agent", "")))
        if time.monotonic() < hub.busy_until:
            return self.reply(429, Retry_After=1)
        if path.startswith("/api/models/") and hub.lists:
            return self.list(path.removeprefix("/api/models/").partition("?")[0])
        if path == "/xet-token" and hub.xet == "broken":  # its chunks are on this server, which has none
            expiry = int(time.time()) + 3600
            return self.reply(
                200, X_Xet_Cas_Url=hub.url, X_Xet_Access_Token="t", X_Xet_Token_Expiration=expiry
            )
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
            xet = (
                {"X_Xet_Hash": "ab" * 32, "X_Xet_Refresh_Route": f"{hub.url}/xet-token"}
                if hub.xet and large
                else {}
            )
            return self.reply(
                200, ETag=f'"{digest.hexdigest()}"', X_Repo_Commit=commit, Content_Length=size, **xet
            )
        if large and hub.script:
            fault = hub.script.pop(0)
        if fault == "limited":
            hub.busy_until = time.monotonic() + 1
            return self.reply(429, Retry_After=1)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * (fault != "no ranges")
        hub.gets.append((path, start))
        body = content[start:]
        if large:
            time.sleep(1.5 * (fault == "slow"))
            half = content[start : len(content) // 2]
            body = {"truncated": half, "stalled halfway": half, "corrupt": body[::-1]}.get(fault, body)
        self.reply(
            206 if start else 200,
            b"" if large and fault == "stalled" else body,
            Content_Length=len(content) - start,
        )
        time.sleep(20 * (large and fault in ("stalled", "stalled halfway")))

    do_GET = do_HEAD
