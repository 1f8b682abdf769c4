"""What the stand-ins share: a local HTTP server that can fail, and what a user has done there, by file name."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "s3cret-T0ken"


class StandIn:
    def __init__(self, root):
        self.root, self.favourites, self.archived, self.calls, self.faults = root, set(), set(), [], []
        self.is_down, self.names, self.exchanges = False, [], []
        self.albums, self.people = {}, {}  # each a set of files, by name
        server = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                url = urlsplit(self.path)
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
                server.calls.append((self.command, url.path))
                if server.is_down:
                    return
                if server.faults:
                    status, reply, headers = server.faults.pop(0)
                elif not server.is_authorised(self.headers):
                    status, reply, headers = 401, {"error": f"bad token in {self.headers}"}, {}
                else:
                    request = (self.command, url.path, dict(parse_qsl(url.query)), body)
                    status, reply, headers = server.route(*request)
                    server.exchanges.append((*request, status, reply))
                data = b"" if reply is None else reply if isinstance(reply, bytes) else json.dumps(reply).encode()
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(data)}).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_PUT = do_DELETE = answer

            def log_message(self, *arguments):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def index(self):
        files = sorted(
            str(file.relative_to(self.root)) for file in self.root.rglob("*") if file.suffix in (".jpg", ".png")
        )
        known = set(self.names)
        for name in (name for name in files if name not in known):
            self.names.append(name)
            self.add(name)
