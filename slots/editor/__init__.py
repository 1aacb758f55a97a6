"""The form editor: a form as inputs for people, and those inputs as a form again. It works in and outside the admin.

A page includes `editor/_assets.html` in its head, and `editor/_editor.html` with `editor` inside its own `<form>`.
"""

from slots.editor.editor import Editor

__all__ = ["Editor"]
