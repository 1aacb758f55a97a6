"""The small lists that example forms bring with them."""

from importlib.resources import files

from slots.files.kept import read_table
from slots.lists import keeping
from slots.lists.models import NamedList
from slots.lists.uses import uses_of
from slots.spec import FormSpec


def add_for(form: FormSpec) -> None:
    """Makes each of the form's lists that has a file in `slots/examples/lists`, unless a list has that name."""
    names = {use.name for use in uses_of(form)}
    folder = files("slots") / "examples" / "lists"
    for sample in folder.iterdir() if names and folder.is_dir() else ():
        name = sample.name.removesuffix(".csv")
        if name in names and not NamedList.objects.filter(name=name).exists():
            table = read_table(sample.name, sample.read_bytes())
            named = NamedList(name=name, source=NamedList.Source.SAMPLE, spare=list(table.headings))
            named.used = keeping.used_columns().get(name, {})
            keeping.take(named, table)
            keeping.save(named)
