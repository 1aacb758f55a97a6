import json
import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils.translation import gettext as _
from tqdm import tqdm

from conversations.trials.evaluation.folder import SAMPLE, Folder, FolderError, load
from conversations.trials.evaluation.predicting import Predictor
from conversations.trials.evaluation.scoring import Scores
from conversations.turns.assist import current_settings
from slots.platform.database import migrate
from slots.privacy import store
from understanding import meaning
from understanding.model.servers import ROLE_VARIABLE, role_in


class Command(BaseCommand):
    help = "Scores understanding on a folder with forms/*.json, dialogues/*.jsonl and values.jsonl. Stores nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="default: the sample folder")
        parser.add_argument("--predictions", type=Path, metavar="FILE", help="also write each prediction to this file")
        parser.add_argument("--model", action="store_true", help="use the model too, as a live turn would")

    def handle(self, *args: Any, folder: Path | None, predictions: Path | None, model: bool, **options: Any) -> None:
        migrate()
        predictor = Predictor(store.current(), current_settings() if model else None)
        if model and predictor.model is None:
            raise CommandError(_("No model is set up. Set one up in the admin, or leave out --model."))
        if model and os.environ.get(ROLE_VARIABLE, "").strip() and not role_in(os.environ):
            raise CommandError(_("SLOTSHEET_MODEL_ROLE must be lead or assist."))
        if meaning.wait_for_model() not in (meaning.State.OFF, meaning.State.READY):
            raise CommandError(_("The model in SLOTSHEET_MEANING cannot be used. The admin's model setting says why."))
        if predictions and not Path(predictions).parent.is_dir():  # said now, and not after a long run
            raise CommandError(_("%s is not a folder.") % Path(predictions).parent)
        if folder is None:
            self.stdout.write(
                _("Scoring the sample folder, which you can copy to build your own: %s") % SAMPLE + "\n\n"
            )
        try:
            scores, lines = _run(load(Path(folder or SAMPLE), predictor.denylist), predictor)
        except FolderError as error:
            raise CommandError(error) from None
        self.stdout.write("\n\n".join(scores.report()))
        if model:
            message = _("Model calls: %(calls)d. Fell back to offline: %(fallbacks)d.")
            self.stdout.write(message % {"calls": predictor.calls, "fallbacks": predictor.fallbacks})
        if predictions:
            text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
            try:
                Path(predictions).write_text(text, "utf-8", errors="backslashreplace")
            except OSError as error:
                raise CommandError(f"{predictions}: " + _("The file cannot be opened: %s.") % error.strerror) from None


def _run(folder: Folder, predictor: Predictor) -> tuple[Scores, list[dict[str, object]]]:
    scores = Scores()
    lines: list[dict[str, object]] = []
    # `disable=None` shows the bar only on a terminal.
    with tqdm(total=len(folder.dialogues) + len(folder.values), disable=None, leave=False) as progress:
        for dialogue in folder.dialogues:
            states = list(predictor.states(dialogue))
            scores.add_dialogue(dialogue, states)
            lines.append({"id": dialogue.id, "states": states})
            progress.update()
        for case in folder.values:
            value = predictor.value(case)
            scores.add_value(case, value)
            lines.append({"line": case.line, "value": value})
            progress.update()
    return scores, lines
