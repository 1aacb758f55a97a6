"""A user's words in what staff wrote. Their own episodes go with their tickets, but a step is picked and copied."""

from django.db.models import Q, QuerySet

from memory.episodes import steps
from memory.episodes.models import Episode, Procedure, Step
from memory.episodes.wording import Words, key_of


def cut_words(form_id: int, theirs: QuerySet[Episode], words: Words) -> None:
    """Cuts the words from each step first typed on these episodes, and from the procedures that those touched.

    A step that came from elsewhere stays whole. Otherwise anybody could spoil a procedure by reciting it in the chat,
    and then asking to be forgotten.
    """
    coined = Step.objects.filter(episode__in=theirs, coined=True).values_list("key", "text")
    reworded = {key: less for key, text in coined if (less := words.cut_from(text)) != text}
    for key, text in reworded.items():
        copies = Step.objects.filter(episode__form=form_id, key=key)
        episodes = list(Episode.objects.filter(pk__in=copies.values("episode")))
        copies.update(text=text, key=key_of(text))
        for episode in episodes:
            before = episode.signature
            steps.sign(episode)
            Procedure.objects.filter(form=form_id, proposal=before).update(proposal=episode.signature)
    procedures = Procedure.objects.filter(form=form_id)
    touched = set(procedures.filter(Q(support__in=theirs) | Q(uses__in=theirs)).values_list("number", flat=True))
    for procedure in procedures:
        cut = {"steps": [reworded.get(key_of(step), step) for step in procedure.steps]}
        if procedure.number in touched or cut["steps"] != procedure.steps:
            own = _owners_steps(procedure) if procedure.support.filter(pk__in=theirs).exists() else set()
            cut["steps"] = [words.cut_from(step) if step in own else step for step in cut["steps"]]
            cut["keywords"] = [words.cut_from(word) for word in procedure.keywords]
            name, note = words.cut_from(procedure.name), words.cut_from(procedure.note)
            procedures.filter(pk=procedure.pk).update(name=name, note=note, **cut)


def _owners_steps(procedure: Procedure) -> set[str]:
    """Those that the owner typed while reading the supporting episodes, and so may have copied from them."""
    taken = set(Step.objects.filter(episode__supported=procedure).values_list("key", flat=True).distinct())
    return {step for step in procedure.steps if key_of(step) not in taken}
