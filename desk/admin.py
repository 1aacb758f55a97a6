from django.utils.translation import gettext_lazy as _

from slots.editor import links

links.register(_("Board"), "desk:board")
