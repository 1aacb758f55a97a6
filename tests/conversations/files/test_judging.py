import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from PIL import Image, PngImagePlugin

from conversations.files.judging import MOST_BYTES, judge
from slots.platform.refusals import Refused
from tests.conversations.files.support import PDF, PLACE, photo
from tests.support import ROOT


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def with_text():
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", PLACE)
    return photo("PNG", pnginfo=text)


SIDEWAYS = {
    "jpeg": (photo(comment=PLACE, xmp=PLACE.encode()) + PLACE.encode(), "jpg"),
    "two frames": (photo("MPO", save_all=True, append_images=[Image.new("RGB", (8, 8))]), "jpg"),
    "png": (with_text(), "png"),
    "webp": (photo("WEBP", xmp=PLACE.encode()), "jpg"),
    "heic": (Path(__file__).with_name("sideways.heic").read_bytes(), "jpg"),  # `photo("HEIF")`, by an encoder
}


@pytest.mark.parametrize(("content", "ending"), SIDEWAYS.values(), ids=SIDEWAYS)
def test_a_picture_loses_its_metadata_and_stays_upright(content, ending):
    assert PLACE.encode() in content
    judged = judge(content)
    assert judged.ending == ending
    for kept in (judged.content, judged.thumbnail):
        picture = Image.open(io.BytesIO(kept))
        assert PLACE.encode() not in kept and not picture.getexif()
        red, _green, blue = picture.getpixel((picture.width // 2, 3))
        assert picture.height > picture.width and blue > 200 > red


@pytest.mark.parametrize(
    ("content", "shade"),
    [
        (saved(Image.new("I;16", (9, 9), 128 * 256)), 128),
        (saved(Image.new("RGBA", (9, 9), (0, 0, 0, 0))), 255),
        (saved(Image.new("P", (9, 9), 0), transparency=0), 255),
        (saved(Image.new("CMYK", (9, 9), (0, 0, 0, 255)), "JPEG"), 0),
        (saved(Image.new("1", (900, 1), 1)), 255),
    ],
    ids=["16 bits", "clear", "clear palette", "for print", "a line"],
)
def test_a_thumbnail_looks_like_its_picture(content, shade):
    assert Image.open(io.BytesIO(judge(content).thumbnail)).getpixel((0, 0))[0] == pytest.approx(shade, abs=3)


def test_a_pdf_is_kept_as_it_is():
    assert (judge(PDF).ending, judge(PDF).content) == ("pdf", PDF)


def zipped(name):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, "<a/>")
    return content.getvalue()


REFUSED = {
    "ofd": (zipped("OFD.xml"), 400, "PDF version"),
    "zip": (zipped("word/document.xml"), 400, "neither"),
    "page": (b"<script>alert(1)</script>", 400, "neither"),
    "svg": (b'<svg xmlns="http://www.w3.org/2000/svg"/>', 400, "neither"),
    "tiff": (saved(Image.new("RGB", (9, 9)), "TIFF"), 400, "neither"),
    "empty": (b"", 400, "empty"),
    "cut jpeg": (photo(size=(600, 400))[:-900], 400, "damaged"),
    "cut heic": (SIDEWAYS["heic"][0][:-40], 400, "damaged"),
    "large": (PDF + bytes(MOST_BYTES), 413, "20 MB"),
    "wide": (saved(Image.new("1", (10_000, 5_001))), 413, "50 megapixels"),
    "vast": (saved(Image.new("1", (14_000, 14_000))), 413, "50 megapixels"),
}


@pytest.mark.parametrize(("content", "status", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause(content, status, cause):
    with pytest.raises(Refused, match=cause) as refused:
        judge(content)
    assert refused.value.status == status


def test_pillow_is_not_loaded_at_start(home):
    script = (
        "import sys, django; django.setup(); import botadmin.urls, conversations.tasks; print('PIL' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip() == "False"
