"""Pictures and PDFs. The value names files that the user sent, and no typed text ever stands for one."""

import datetime as dt
import re
import secrets
from collections.abc import Sequence

from slots.fieldtypes import FieldKind
from slots.spec import JOINER, FieldSpec, FieldType, Language

MOST_FILES = 9  # in one field, and in one message
_LETTERS = "bcdfghjkmnpqrstvwxz"  # without digits or vowels, an id never reads as a number or a word
_LENGTH = 20
ID = re.compile(rf"[{_LETTERS}]{{{_LENGTH}}}\.(?:jpg|png|pdf)")
_COUNTS: dict[Language, tuple[str, str, str, str, str]] = {
    "zh": ("1张图片", "{}张图片", "1个PDF", "{}个PDF", "和"),
    "en": ("1 picture", "{} pictures", "1 PDF", "{} PDFs", " and "),
}
SENTENCES: dict[Language, dict[str, str]] = {
    "zh": {
        "how": "点输入框旁边的图片或加号按钮，选好文件再发送。照片、截图和 PDF 都可以，纸质的请拍照，最多 {most} 个。",
        "none_arrived": "还没有收到文件。",
        "words_needed": "文件已经收到，这一项还请用文字回答。",
        "repeated": "同一个文件已经发过了，只算一份。",
    },
    "en": {
        "how": "Press the picture or the plus beside the message box, choose the file, and send it. "
        "Photos, screenshots and PDFs are all fine, up to {most}. If it is on paper, take a photo.",
        "none_arrived": "No file has arrived yet.",
        "words_needed": "I have the file, but I need this one in words.",
        "repeated": "You sent the same file before, so it counts once.",
    },
}


def new_id(ending: str) -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(_LENGTH)) + f".{ending}"


def sample_id(number: int) -> str:
    """The id of a picture that a rehearsal pretends was sent."""
    return "".join(_LETTERS[int(digit)] for digit in f"{number:0{_LENGTH}}") + ".jpg"


def ids_in(value: str | None) -> list[str]:
    """The files of a value. One that was given before its field became a file field has none."""
    return [each for each in (value or "").split(JOINER) if ID.fullmatch(each)]


def is_pdf(file_id: str) -> bool:
    return file_id.endswith(".pdf")


def counted(ids: Sequence[str], language: Language) -> str:
    """Such as "2 pictures and 1 PDF"."""
    picture, pictures, pdf, pdfs, joiner = _COUNTS[language]
    documents = sum(map(is_pdf, ids))
    counts = ((len(ids) - documents, picture, pictures), (documents, pdf, pdfs))
    return joiner.join(one if count == 1 else several.format(count) for count, one, several in counts if count)


class File(FieldKind):
    type = FieldType.FILE
    names = ("图片或附件", "file", "图片", "照片", "附件", "文件", "photo", "picture", "image", "attachment")
    titles = ("图片或附件", "Photo or PDF")
    expects = {
        "zh": "{label}需要发图片或 PDF 文件，文字代替不了。",
        "en": "{label} needs a picture or a PDF, not words.",
    }
    column_format = "@"
    column_width = 18

    def well_formed(self, field: FieldSpec, value: str) -> bool:
        ids = ids_in(value)
        return 0 < len(ids) <= MOST_FILES and JOINER.join(dict.fromkeys(ids)) == value

    def parse(self, field: FieldSpec, text: str, now: dt.datetime) -> str | None:
        return None  # or a message, a model or a cell could name somebody else's file

    def show(self, field: FieldSpec, value: str, language: Language) -> str:
        return counted(ids_in(value), language) or value

    cell = show

    def samples(
        self, field: FieldSpec, near: Sequence[str], place: int, language: Language, now: dt.datetime
    ) -> list[str]:
        return [sample_id(2 * place), sample_id(2 * place + 1)]
