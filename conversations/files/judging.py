"""What a file is, by its content, and the copy of it that may be kept."""

import io
import threading
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from slots.platform.refusals import Refused

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_BYTES = 20 * 2**20
MOST_PIXELS = 50_000_000
THUMBNAIL = (360, 360)
_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF")
_decoding = threading.BoundedSemaphore(2)  # the largest picture takes several hundred megabytes while it is open


@dataclass(frozen=True)
class Judged:
    ending: str
    content: bytes
    thumbnail: bytes = b""  # a JPEG; a PDF has none


def judge(content: bytes) -> Judged:
    """A PDF as it is, or a picture made anew from its pixels alone. Raises `Refused` for anything else."""
    if len(content) > MOST_BYTES:
        raise Refused(too_large(), 413)
    if not content:
        raise Refused(_("The file is empty. Choose it again."))
    if content.startswith(b"%PDF-"):
        return Judged("pdf", content)
    if content.startswith(b"PK") and b"OFD.xml" in content:  # a zip lists its names in plain
        raise Refused(
            _("OFD files are not taken. Send the PDF version, which the issuer also offers, or a screenshot.")
        )
    picture = _opened(content)
    try:
        with _decoding, picture:
            return _made_anew(picture)
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):  # each decoder fails in its own way
        raise Refused(_damaged()) from None


def too_large() -> str:
    return _("A file may have at most %d MB. Send a smaller one.") % (MOST_BYTES // 2**20)


def _damaged() -> str:
    return _("The picture is damaged or was cut short. Send it again, or take another.")


@cache
def _learn_heic() -> None:
    import pi_heif

    pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def _opened(content: bytes) -> "Image":
    """Only the header is read, so a picture of too many pixels costs nothing."""
    from PIL import Image

    _learn_heic()
    try:
        picture = Image.open(io.BytesIO(content), formats=_FORMATS)
    except Image.DecompressionBombError:
        picture = None
    except Image.UnidentifiedImageError:
        raise Refused(
            _("Send a picture (JPEG, PNG, WebP, HEIC) or a PDF. This file is neither, or is damaged.")
        ) from None
    except (OSError, ValueError):
        raise Refused(_damaged()) from None
    if picture is None or picture.width * picture.height > MOST_PIXELS:
        cause = _("A picture may have at most 50 megapixels. Send a smaller one, or a screenshot of it.")
        raise Refused(cause, 413)
    return picture


def _made_anew(picture: "Image") -> Judged:
    """Every browser shows JPEG and PNG, so the other kinds become one of those."""
    from PIL import Image, ImageOps

    lossless = picture.format == "PNG" or picture.has_transparency_data
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode == "I;16":  # a scanner's 16 bits of grey, which a plain conversion turns white
        picture = picture.point(lambda level: level / 256).convert("L")
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
    elif picture.mode not in ("L", "RGB"):
        picture = picture.convert("RGB")
    picture.info.clear()  # saving would carry a comment or a profile over from here
    content = _saved(picture, "PNG", compress_level=3) if lossless else _saved(picture, "JPEG", quality=90)
    picture.thumbnail(THUMBNAIL)
    small = Image.new("RGB", picture.size, "white")
    small.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return Judged("png" if lossless else "jpg", content, _saved(small, "JPEG", quality=80))


def _saved(picture: "Image", kind: str, **options: int) -> bytes:
    saved = io.BytesIO()
    picture.save(saved, kind, **options)
    return saved.getvalue()
