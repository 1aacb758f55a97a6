import re
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.text import slugify
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _

from slots.denylist import BUILT_IN, Entry
from slots.text import CUT, clean, fold

MAX_WORDS, MAX_WORD = 2000, 50
MIN_DIGITS, MAX_DIGITS = 5, 40  # shorter numbers are amounts, times and rooms
_BUILT_IN = {entry.kind: entry for entry in BUILT_IN.entries}


def listed(text: str) -> tuple[str, ...]:
    """The items of a list as people type it: one a line, or with commas, semicolons or 、 between."""
    return tuple(dict.fromkeys(filter(None, (item.strip() for item in re.split("[\n\t,，;；、]", clean(text))))))


def digit_counts(text: str) -> range | None:
    """The lengths meant by "16", "16-19" or 16到19位. None when it cannot be read."""
    found = re.fullmatch(r"(\d{1,2})位?(?:(?:[-–—~到至]|to)(\d{1,2}))?(?:位|digits)?", "".join(fold(text).split()))
    return range(int(found[1]), int(found[2] or found[1]) + 1) if found else None


def check_words(text: str) -> None:
    items = listed(text)
    if len(items) > MAX_WORDS:
        raise ValidationError(gettext("A list holds at most %d items.") % MAX_WORDS)
    for item in items:
        if not 2 <= len(item) <= MAX_WORD or CUT[0] in item or not any(map(str.isalnum, item)):
            problem = gettext("“%(item)s” cannot be used. Give words of 2 to %(most)d characters, one a line.")
            raise ValidationError(problem % {"item": item[: MAX_WORD + 1], "most": MAX_WORD})


def check_examples(text: str) -> None:
    check_words(text)
    for item in listed(text):
        if sum(map(str.isalnum, item)) < MIN_DIGITS or not any(map(str.isdigit, item)):
            problem = gettext("“%(item)s” is too general. An example needs a digit and at least %(least)d characters.")
            raise ValidationError(problem % {"item": item, "least": MIN_DIGITS})


def check_digits(text: str) -> None:
    counts = digit_counts(text)
    if not counts or counts[0] < MIN_DIGITS or counts[-1] > MAX_DIGITS:
        problem = gettext("Give a count from %(least)d to %(most)d, such as 16, or a range, such as 16-19.")
        raise ValidationError(problem % {"least": MIN_DIGITS, "most": MAX_DIGITS})


class StoredEntry(models.Model):
    """An administrator's own entry, or what they have added to a built-in one."""

    # Forms name the kind in `allow`, so it never changes, and it is readable in an exported form.
    kind = models.SlugField(
        _("name in form files"), primary_key=True, max_length=80, allow_unicode=True, editable=False
    )
    name_zh = models.CharField(_("Chinese name"), max_length=MAX_WORD, blank=True)
    name_en = models.CharField(
        _("English name"),
        max_length=MAX_WORD,
        blank=True,
        help_text=_("One name is enough. The bot uses it to say what it did not keep."),
    )
    active = models.BooleanField(_("in force"), default=True)
    words = models.TextField(
        _("words to cut"),
        blank=True,
        validators=[check_words],
        help_text=_("One a line. Each is cut wherever it appears."),
    )
    cues = models.TextField(
        _("cue words"),
        blank=True,
        validators=[check_words],
        help_text=_("One a line. The detail after each is cut too: “salary” cuts “my salary is 8000”."),
    )
    examples = models.TextField(
        _("numbers that look like"),
        blank=True,
        validators=[check_examples],
        help_text=_("Made-up examples, one a line. AB123456 cuts any two letters followed by six digits."),
    )
    digits = models.CharField(
        _("numbers with this many digits"),
        max_length=20,
        blank=True,
        validators=[check_digits],
        help_text=_("Such as 16, or 16-19. Spaces and dashes inside a number do not count."),
    )
    exceptions = models.TextField(
        _("phrases to leave alone"),
        blank=True,
        validators=[check_words],
        help_text=_("One a line. Add a harmless phrase here when it is cut by mistake."),
    )

    class Meta:
        verbose_name = _("denylist entry")
        verbose_name_plural = _("denylist")

    def __str__(self) -> str:
        chinese, english = self.as_entry().names
        return (chinese or english) if (get_language() or "").startswith("zh") else (english or chinese)

    def save(self, *args: object, **kwargs: object) -> None:
        self.kind = self.kind or self._free_kind()
        super().save(*args, **kwargs)  # type: ignore[arg-type]

    @property
    def built_in(self) -> bool:
        return self.kind in _BUILT_IN

    def as_entry(self) -> Entry:
        shapes = (*listed(self.examples), *("0" * count for count in digit_counts(self.digits) or ()))
        names = (self.name_zh, self.name_en)
        entry = Entry(self.kind, names, listed(self.words), listed(self.cues), shapes, listed(self.exceptions))
        return replace(entry, names=_BUILT_IN[self.kind].names) if self.built_in else replace(entry, active=self.active)

    def _free_kind(self) -> str:
        stem = slugify(self.name_en or self.name_zh, allow_unicode=True).replace("-", "_")[:70] or "entry"
        taken = {*_BUILT_IN, *StoredEntry.objects.values_list("kind", flat=True)}
        return next(kind for n in range(1, len(taken) + 2) if (kind := stem if n == 1 else f"{stem}_{n}") not in taken)
