"""What an author can set on a form. Each setting is declared once, in `fields.py`, `stages.py` or `form.py`.

A declaration picks a shape (text, a flag, a condition, a list of records) from `shapes/`. The shape knows how such a
setting is checked, written to and read from a sheet, edited, and named in a list of changes.
docs/extending-forms.md has the recipe.
"""
