"""Takes the manual's pictures again: python scripts/screenshots.py [NAME]...

It needs the dev extra and Chromium on the PATH. The studies are those that the pages show.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import YamlLexer

DOCS = Path(__file__).resolve().parents[1] / "docs"
ASCHLAB = [sys.executable, "-um", "aschlab"]


def aschlab(*arguments: str) -> None:
    subprocess.run([*ASCHLAB, *arguments], check=True, capture_output=True)


def from_page(page: str, name: str) -> str:
    """Save the block that a page names as a file, and give its text."""
    text = re.findall(rf"(?s)```yaml file={name}\n(.*?)```", (DOCS / page).read_text("utf-8"))[0]
    Path(name).write_text(text, "utf-8")
    return str(text)


def open_report(page: Page, study: str, *options: str) -> None:
    aschlab("run", study, "--out", f"run-{study}", *options)
    page.goto(Path(f"run-{study}/report.html").absolute().as_uri())


def report(page: Page) -> None:
    open_report(page, "asch")


def first_study(page: Page) -> None:
    aschlab("new", "advice")
    open_report(page, "advice.yaml")


def game_yaml(page: Page) -> None:
    text = from_page("first-game.md", "wolf.yaml")
    game = text[text.index("game:") : text.index("\nseats:")]
    style = "font-size: 13px; line-height: 1.5; padding: 12px; white-space: pre-wrap"
    page.set_content(highlight(game, YamlLexer(), HtmlFormatter(noclasses=True, prestyles=style)))
    page.set_viewport_size({"width": 1100, "height": 350})


def first_game(page: Page) -> None:
    from_page("first-game.md", "wolf.yaml")
    open_report(page, "wolf.yaml", "--model", "random")
    page.locator("#transcripts").evaluate("part => part.scrollIntoView()")


def room(page: Page) -> None:
    from_page("first-people.md", "pot.yaml")
    command = [*ASCHLAB, "serve", "pot.yaml", "--people", "player_1", "--model", "random", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            links = (re.search(r"http://\S+", line) for line in server.stdout or ())
            page.set_viewport_size({"width": 390, "height": 700})
            page.goto(next(filter(None, links))[0])
            play_a_round(page)
            page.screenshot(path=DOCS / "images/room.png")
        finally:
            server.terminate()


def play_a_round(page: Page) -> None:
    page.get_by_role("button", name="I agree to take part").click()
    page.get_by_label("three").check()
    page.get_by_role("button", name="I am ready").click()
    page.get_by_role("textbox").fill("4")
    page.keyboard.press("Enter")
    page.get_by_text("Round 2. How many").last.wait_for()
    page.get_by_role("textbox").fill("6")


PICTURES: list[Callable[[Page], None]] = [report, first_study, game_yaml, first_game, room]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        os.chdir(scratch)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for take in PICTURES:
            if (name := take.__name__.replace("_", "-")) in (sys.argv[1:] or [name]):
                take(page := browser.new_page(viewport={"width": 1000, "height": 900}))
                if take is not room:  # which must be taken while its server is up
                    page.screenshot(path=DOCS / f"images/{name}.png")


if __name__ == "__main__":
    main()
