"""nginx on 127.0.0.1, with HTTPS and a path prefix, set up as docs/people.md shows."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.serve.site import PATIENCE

MANUAL = Path(__file__).parents[2] / "docs" / "people.md"


@contextmanager
def behind_https(link, folder):
    """Give the link through the proxy."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not (nginx and shutil.which("openssl")):
        pytest.skip("It needs nginx and openssl.")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    location = re.search(r"```nginx sample\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http { "
        + "".join(f"{kind}_temp_path {kind}; " for kind in kinds)
        + f"access_log off; server {{ listen 127.0.0.1:{port} ssl; "
        + "ssl_certificate cert.pem; ssl_certificate_key key.pem; "
        + location.replace("http://127.0.0.1:8000/", link)
        + "} }"
    )
    with subprocess.Popen([nginx, "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            for _ in range(PATIENCE * 50):  # it writes this file once it listens
                if (folder / "nginx.pid").exists() or process.poll() is not None:
                    break
                time.sleep(0.02)
            yield f"https://127.0.0.1:{port}/study/"
        finally:
            process.terminate()
