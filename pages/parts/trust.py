"""How far a heatmap can be believed: the verdict on pairs, and the check of the expansion."""

from kwcore.model.check import Check
from kwcore.sentences.pairs import verdict_sentence
from kwcore.sentences.weights import check_sentence
from kwcore.workspace.results import Results
from pages.parts import text, waiting

_TICK = ":green[:material/check_circle:]"


def verdict(results: Results, as_answer: bool = False) -> None:
    if not results.can_refit:
        return
    job = results.verdict()
    if not job.done:
        waiting.quietly(job, "Testing whether pairs predict better than single features…")
    elif job.error is not None:
        text.notes([f"No verdict on pairs. {job.error}"])
        waiting.offer_retry(job, "the verdict")
    else:
        sentence = verdict_sentence(job.result(), results.model, results.classes)
        if as_answer:
            text.answer(sentence)
        else:
            text.say(sentence, _TICK if job.result().helps else ":gray[:material/info:]")


def check_line(check: Check, cut: int) -> None:
    sentence = check_sentence(check, cut)
    if check.quality in ("poor", "rough"):
        text.warn([sentence])
    else:
        text.say(sentence, _TICK)
