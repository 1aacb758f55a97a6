"""Pictures as phones make them, and a form that takes them."""

import io

from PIL import ExifTags, Image

from slots.document import from_document

PLACE = "31.2304N-121.4737E"
PDF = b"%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"


def photo(kind="JPEG", size=(60, 40), colour="red", **options):
    """Held sideways, with a position. Upright, its blue half is at the top."""
    picture, exif, saved = Image.new("RGB", size, colour), Image.Exif(), io.BytesIO()
    picture.paste("blue", (0, 0, size[0] // 2, size[1]))
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = PLACE
    picture.save(saved, kind, exif=exif.tobytes(), **options)
    return saved.getvalue()


def repair(*more, required=True, **settings):
    fields = [
        {"key": "room", "label": "房间", "type": "choice", "options": [{"value": "301"}, {"value": "302"}]},
        {"key": "photo", "label": "现场照片", "type": "file", "required": required},
        *more,
    ]
    return from_document({"slug": "repair", "title": "报修", "triggers": ["报修"], "fields": fields, **settings})


def stored(home):
    return sorted(path.name for path in (home / "files").rglob("*") if path.is_file())
