"""The page for trying voices. It is sent as one document, so no other route has to be open without a key."""

import base64
import hashlib
import re
from pathlib import Path

from starlette.responses import HTMLResponse

from tts_cli.server.fields import TEXT_CHARS

FOLDER = Path(__file__).parent
LINKS = {"style": r'<link rel="stylesheet" href="(.+?)">', "script": r'<script src="(.+?)"></script>'}
POLICY = (
    "default-src 'none'",
    "connect-src 'self'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)


def page() -> HTMLResponse:
    """Its policy lets a browser run these styles and scripts alone, and call only this server."""
    html = (FOLDER / "index.html").read_text("utf-8").replace("{limit}", str(TEXT_CHARS))
    policy = list(POLICY)
    for tag, pattern in LINKS.items():
        hashes = []
        for link in re.finditer(pattern, html):
            code = (FOLDER / link[1]).read_text("utf-8")
            html = html.replace(link[0], f"<{tag}>{code}</{tag}>")
            digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
            hashes.append(f"'sha256-{digest}'")
        policy.append(f"{tag}-src {' '.join(hashes)}")
    return HTMLResponse(html, headers={"content-security-policy": "; ".join(policy)})
