from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

LONGEST_LIST_NAME = 80


class NamedList(models.Model):
    """A list, and where it comes from. Its cells are written only through `slots.lists.keeping`."""

    class Source(models.TextChoices):
        UPLOAD = "upload", _("An uploaded file")
        PATH = "path", _("A file on the server, followed")
        TAB = "tab", _("An online table, followed")
        SAMPLE = "sample", _("A sample that came with an example")

    name = models.CharField(_("name"), max_length=LONGEST_LIST_NAME, unique=True)
    source = models.CharField(_("comes from"), max_length=10, choices=Source.choices)
    place = models.TextField(blank=True)  # an upload's name, a file's path, or a table's id at its service
    sheet = models.CharField(max_length=200, blank=True)
    kind = models.CharField(max_length=20, blank=True)  # of a tab's back end
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    authors = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True, related_name="+")

    headings = models.JSONField(default=list)  # all that the source has
    cells = models.JSONField(default=dict)  # each stored column, under the name that forms give it
    stored = models.JSONField(default=list)  # those names, for pages that need not load the cells
    count = models.PositiveIntegerField(_("rows"), default=0)
    edition = models.CharField(max_length=64, blank=True)  # a digest of `cells`

    used = models.JSONField(default=dict)  # the columns that forms use, each with the denied kinds that all allow
    spare = models.JSONField(default=list)  # columns that are kept for a form that is still being written
    spare_until = models.DateTimeField(null=True, blank=True)

    seen = models.CharField(max_length=64, blank=True)  # a digest of the source's version and of what was wanted
    read_at = models.DateTimeField(_("last read"), null=True, blank=True)
    trouble = models.JSONField(default=dict)  # by language, why the last try to read it failed

    class Meta:
        verbose_name = _("list")
        verbose_name_plural = _("lists")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def followed(self) -> bool:
        return self.source in (self.Source.PATH, self.Source.TAB)
