"""The web page as Chromium and Firefox lay it out, on a desktop and on a phone."""

import json
import os
import shutil
import signal
import subprocess
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from threading import Thread

import pytest

from derive import check_text
from derive.report.html import render

CHAPTER = r"""
Expanding each square, we have
$$
\sum_{i=1}^n \left(\frac{x_i}{2} + 1\right)^2 = \sum_{i=1}^n \left(\frac{x_i^2}{4} - x_i + 1\right)
$$

The gap here is a millionth of either side:
$$(1000y + 1)^2 = (1000y + 1)(1000y + 1) = 1000000y^2 + 2000y - 1$$
"""

# The report allows no script, so another page measures it, in frames of two sizes and schemes.
# The frames fall back on a font that cannot stretch a sign.
PROBE = """<!DOCTYPE html>
<iframe src="report" style="width: 1000px; height: 700px; color-scheme: light"></iframe>
<iframe src="report" style="width: 360px; height: 640px; color-scheme: dark"></iframe>
<script>
async function measure(view) {
  const all = (selector, root = view.document) => [...root.querySelectorAll(selector)];
  const box = node => node.getBoundingClientRect();
  const lines = node => {
    const range = view.document.createRange();
    range.selectNodeContents(node);
    return range.getClientRects().length;
  };
  all("math").forEach(maths => maths.style.fontFamily = "serif");
  all("details").forEach(part => part.open = true);
  const jumps = [];
  for (const link of all(".index a")) {
    await new Promise(arrived => { view.onhashchange = arrived; link.click(); });
    jumps.push(all("blockquote, .row", all(link.hash)[0]).every(
      part => 0 <= box(part).top && box(part).bottom <= view.innerHeight));
  }
  const style = view.getComputedStyle(all(".derive")[0]);
  return {
    overflow: view.document.documentElement.scrollWidth > view.innerWidth,
    numbers: Math.max(...all(".number").map(lines)),
    stacked: all("mfrac").map(f => box(f.children[0]).top + 10 < box(f.children[1]).top),
    brackets: all(".tall").map(row => box(row).height / box(all("mfrac", row)[0]).height),
    sums: all("mo.big").map(sum => parseFloat(view.getComputedStyle(sum).fontSize)),
    gaps: all(".plot").map(plot => all("circle", plot).map(dot => box(dot).top)),
    labels: all(".plot").flatMap(plot => all("text", plot).map(
      text => box(plot).left <= box(text).left && box(text).right <= box(plot).right)),
    jumps,
    ink: style.color,
    paper: style.backgroundColor,
  };
}
onload = async () => {
  const views = [await measure(frames[0]), await measure(frames[1])];
  fetch("/", {method: "POST", body: JSON.stringify(views)});
};
</script>"""

CHROMIUM = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    "--user-data-dir={}",
]
FIREFOX = ["--headless", "--no-remote", "--profile", "{}"]


@cache
def pages():
    return {"/": PROBE, "/report": render([check_text("\n" * 1100 + CHAPTER)])}


def measured(program, flags, profile):
    answers = Queue()

    class Pages(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in pages() else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(pages().get(self.path, "").encode())

        def do_POST(self):
            if self.path == "/":
                answers.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        # Firefox has no flag against its own calls home, so they end at this server.
        proxy = {"type": 1, "ssl_port": server.server_port, "http_port": server.server_port}
        proxy |= {"ssl": "127.0.0.1", "http": "127.0.0.1", "failover_direct": False}
        lines = (f'user_pref("network.proxy.{k}", {json.dumps(v)});\n' for k, v in proxy.items())
        (profile / "user.js").write_text("".join(lines))
        command = [program, *(flag.format(profile) for flag in flags)]
        command.append(f"http://127.0.0.1:{server.server_port}/")
        with subprocess.Popen(command, start_new_session=True) as browser:
            try:
                return answers.get(timeout=120)
            finally:
                os.killpg(browser.pid, signal.SIGKILL)
                server.shutdown()


@pytest.mark.parametrize(("name", "flags"), [("chromium", CHROMIUM), ("firefox", FIREFOX)])
def test_in_a_browser(name, flags, tmp_path):
    program = shutil.which(name) or pytest.skip(f"{name} is not on PATH")
    desktop, phone = measured(program, flags, tmp_path)
    for view in (desktop, phone):
        assert not view["overflow"]
        assert view["numbers"] == 1
        assert view["jumps"] == [True, True]
        assert all(view["stacked"]) and all(view["labels"])
        assert min(view["brackets"]) >= 1 and min(view["sums"]) > 22
        assert [abs(left - right) > 10 for left, right in view["gaps"]] == [True, True]
    assert brightness(desktop["paper"]) > 200 > 80 > brightness(desktop["ink"])
    assert brightness(phone["ink"]) > 200 > 80 > brightness(phone["paper"])


def brightness(colour):
    return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) / 3
