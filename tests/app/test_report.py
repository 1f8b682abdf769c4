import os
import shutil
from urllib.parse import unquote_to_bytes

import pytest
import yaml
from PIL import Image

from benchmarks.browser import CHROMIUM, DESKTOP, PHONE, chromium, opened
from tests.support import exif, picture, xmp

MARKUP = """<img src=x onerror=alert(1)>"'&amp; $data <!--"""

NAMES = [f"{MARKUP}.jpg", "*[1] #?%20.jpg", "line\nbreak\\ é😀.jpg", os.fsdecode(b"caf\xe9.jpg")]


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with chromium() as found:
        yield found


def tab_to(page, selector):
    for _ in range(150):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"the keyboard never reaches {selector}")


def test_the_page_works_at_every_width_in_both_schemes_and_by_keyboard(library, browser, tmp_path):
    for seed in range(40):
        library.add(f"trip {seed // 20}/{seed:02}.jpg", seed, exif=exif(f"2020:0{1 + seed // 20}:01 10:{seed:02}:00"))
    shutil.copy(library / "trip 0/00.jpg", library / "trip 0/00 copy.jpg")
    (library / "trip 0/00.jpg.xmp").write_bytes(xmp('xmp:Rating="5"'))
    (library / "broken.jpg").write_bytes(b"no photo")
    library.configure(keep="30%", examples={"like": "trip 0/01.jpg"})
    summary = library.run()
    file = library.json("report", "--output", tmp_path / "out")["page"]
    backgrounds = set()
    for size, scheme in ((DESKTOP, "dark"), (PHONE, "light"), (PHONE, "dark")):
        with opened(browser, file, size, scheme) as page:
            page.locator("#keepers").scroll_into_view_if_needed()
            page.wait_for_selector("#events h3:nth-of-type(2)")
            assert page.evaluate("document.documentElement.scrollWidth") == size[0]
            backgrounds.add(page.evaluate("getComputedStyle(document.documentElement).backgroundColor"))
    assert len(backgrounds) == 2

    with opened(browser, file) as page:
        kept, archived, _, retained = page.locator("#figures dd:not(.detail)").all_inner_texts()
        assert (kept, archived, retained) == ("12", "29", f"{summary['information_retained']:.0%}")
        assert "broken.jpg" in page.inner_text("#problems") and "examples.like" in page.inner_text("#interests")
        weakest = min(library.json("list", "--archive"), key=lambda shot: shot["similarity"])
        tab_to(page, "#pairs .photo")
        page.keyboard.press("Enter")
        assert all(os.path.basename(weakest[key]) in page.inner_text("#viewer") for key in ("path", "stand_in"))
        page.keyboard.press("Escape")
        assert page.evaluate("document.querySelector('#pairs img').decode().then(() => true)")

        tab_to(page, "#slider")
        assert page.inner_text("#keep-line") == "keep: 30%"
        for _ in range(8):
            page.keyboard.press("ArrowRight")
        line, promised = page.inner_text("#keep-line"), page.locator("#choice dd:not(.detail)").all_inner_texts()

        tab_to(page, "#colouring input")
        page.keyboard.press("ArrowRight")
        page.wait_for_selector("#legend :text('examples.like')")
        tab_to(page, "#plane")
        page.keyboard.press("+")
        page.wait_for_selector("#plane.zoomed .photo")
        page.keyboard.press("Space")
        assert "rank" in page.inner_text("#viewer")
        page.keyboard.press("Escape")

        tab_to(page, "#jump")
        page.wait_for_selector("#events h3:nth-of-type(2)")
        assert page.locator("#events .photo").count() == 41
        assert (
            page.locator(".group:has(.badge:text('pinned')) .burst .photo").get_attribute("title").endswith("copy.jpg")
        )
        page.keyboard.press("ArrowDown")
        assert "January 2020" in page.locator("#events h3").first.inner_text()

    then = library.run("--keep", yaml.safe_load(line)["keep"])
    assert (promised[0], promised[2]) == (str(then["keep"]), f"{then['information_retained']:.0%}")
    assert then["keep"] == 20


def test_names_stay_text_and_the_pin_lines_of_a_dry_run_pin_them(library, browser):
    library.root = library.root.rename(library.root.with_name(MARKUP))
    for seed, name in enumerate(NAMES):
        library.add(f"{MARKUP}</script>/{name}", seed)
    library.fill(5, first=10)
    always = {"min_rating": 5, "tags": [MARKUP], "paths": ["010.jpg"]}
    library.configure(keep=2, interests={MARKUP + "</script>": 1}, always_keep=always)
    library.run("--dry-run")
    result = library.json("report")
    assert result["dry_run"] and not library.snapshot("*.xmp")
    with opened(browser, result["page"]) as page:
        assert page.inner_text("h1") == MARKUP and MARKUP + "</script>" in page.inner_text("#interests")
        assert "Dry run" in page.inner_text("#subtitle") and not page.locator("img[onerror]").count()
        for number in range(7):
            page.locator(".pair > figure:first-child .photo").nth(number).click()
            url = page.locator("#viewer a").first.get_attribute("href")
            assert os.path.isfile(unquote_to_bytes(url.removeprefix("file://")))
            page.locator("#viewer [data-pin]").press("Enter")
            page.keyboard.press("Escape")
        page.reload()
        page.press("#show-pins", "Enter")
        page.keyboard.press("Enter")
        page.wait_for_selector("#pins :text-matches('Copied|Selected')")
        lines = page.text_content("#pin-lines")
    assert yaml.safe_load(lines)["always_keep"].items() >= {"min_rating": 5, "tags": [MARKUP]}.items()
    library.configure(keep=2)
    library.config.write_text(library.config.read_text() + lines, "utf-8")
    summary = library.run()
    assert summary["pinned"] == 8 and not any("always_keep.paths" in note for note in summary["notes"])


@pytest.mark.parametrize("photos", [0, 1])
def test_next_to_no_photos(library, browser, photos):
    library.fill(photos)
    library.run()
    with opened(browser, library.json("report")["page"]) as page:
        assert page.locator("#figures dd").first.inner_text() == str(photos)


def test_thumbnails_are_made_once_upright_without_metadata_and_leave_with_their_photo(library, tmp_path):
    picture(0, (900, 600)).save(library / "a.jpg", exif=exif(Orientation=6, Artist="me"), comment="secret")
    library.fill(2, first=1)
    library.run()
    before = library.snapshot()
    assert library.json("report")["thumbnails_made"] == 3
    assert library.json("report", "--output", tmp_path / "out")["thumbnails_made"] == 0
    assert library.snapshot() == before
    library.configure(exclude="00*")
    library.run()
    library.json("report", "--output", tmp_path / "out")
    (file,) = (tmp_path / "out").rglob("*.jpg")
    assert Image.open(file).size == (240, 360) and b"secret" not in file.read_bytes() and not Image.open(file).getexif()

    (tmp_path / "index.html").write_text("mine")
    for folder, message in ((library / "report", "outside the library"), (tmp_path, "no report of rics")):
        result = library.rics("report", "--output", folder)
        assert result.status == 2 and message in result.err
