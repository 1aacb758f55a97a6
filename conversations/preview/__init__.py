"""The preview beside the editor. It follows unsaved edits, and stores nothing.

A page includes `editor/_preview.html` with `preview_url`. The view at that address checks access, builds an `Editor`
from the POST and returns `respond`.
"""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from slots.advice import advise
from slots.editor import Editor


def respond(request: HttpRequest, editor: Editor) -> HttpResponse:
    advice = advise(editor.result) if editor.result else []
    return render(request, "editor/_rehearsal.html", {"editor": editor, "advice": advice})
