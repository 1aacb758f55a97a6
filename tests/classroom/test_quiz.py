from collections import Counter

import pytest

from classroom import material
from tests.botadmin.pages import inputs
from tests.classroom.school import School


def shape(data):
    return {key: shape(value) for key, value in data.items()} if isinstance(data, dict) else type(data)


@pytest.mark.parametrize("name", ["homework", "labs", "quiz", "reading"])
def test_the_material_has_the_same_parts_in_both_languages(name):
    assert shape(material.load(name, "zh")) == shape(material.load(name, "en"))


def test_the_quiz_has_five_questions_a_topic_with_the_same_answers_in_both_languages():
    chinese, english = (material.load("quiz", language)["questions"] for language in material.LANGUAGES)
    assert list(Counter(each["topic"] for each in english).values()) == [5, 5, 5]
    for one, other in zip(chinese, english, strict=True):
        assert (one["answer"], len(one["options"])) == (other["answer"], len(other["options"]))


def test_first_answers_make_the_error_rates_and_the_worst_five(school):
    questions = list(school.course.questions.all())
    for name, wrong in (("a", questions[3:9]), ("b", questions[8:9])):
        client = school.enrol(name).client
        assert questions[0].wordings["en"]["why"] not in client.get(f"{school.url}quiz/").text
        client.post(f"{school.url}quiz/", {f"q{each.pk}": (each.answer + (each in wrong)) % 4 for each in questions})
        page = client.post(f"{school.url}quiz/", {f"q{each.pk}": each.answer for each in questions}, follow=True).text
        assert f"Right: {15 - len(wrong)} of 15" in page and questions[0].wordings["en"]["why"] in page
    shown = school.teacher.get(f"{school.url}questions/").context
    assert [(each.number, each.percent) for each in shown["worst"]] == [(9, 100), (4, 50), (5, 50), (6, 50), (7, 50)]
    assert shown["tallies"][0].percent == 0


def test_a_teacher_edits_the_quiz_and_the_reading_of_their_class_alone(school):
    other, client = School("other"), school.enrol("a").client
    url = f"{school.url}questions/{school.course.questions.first().pk}/"
    page, no_english = school.teacher.get(url), {"en_text": "", "en_options": "", "en_why": ""}
    assert "as many options" in school.teacher.post(url, inputs(page, zh_options="甲\n乙").dict()).text
    assert "no option with this number" in school.teacher.post(url, inputs(page, answer="5").dict()).text
    school.teacher.post(url, inputs(page, zh_text="新的题目", **no_english).dict())
    school.teacher.post(f"{school.url}reading/", {"text": "# <b>Mine</b>"})
    assert "新的题目" in client.get(f"{school.url}quiz/").text
    assert "&lt;b&gt;Mine" in client.get(f"{school.url}reading/").text
    assert "新的题目" not in other.teacher.get(f"{other.url}questions/").text
    school.teacher.post(f"{school.url}reading/", {"text": ""})
    assert "Three terms" in client.get(f"{school.url}reading/").text


def test_answers_and_the_right_option_follow_their_options(school):
    question, pupil, late = school.course.questions.first(), school.enrol("a"), school.enrol("b")
    pupil.client.post(f"{school.url}quiz/", {f"q{question.pk}": question.answer})
    left_open = inputs(late.client.get(f"{school.url}quiz/"), **{f"q{question.pk}": str(question.answer)}).dict()
    url = f"{school.url}questions/{question.pk}/"
    page = school.teacher.get(url)
    turned = {f"{each}_options": "\n".join(parts["options"][::-1]) for each, parts in question.wordings.items()}
    assert "moved differently" in school.teacher.post(url, inputs(page, zh_options=turned["zh_options"]).dict()).text
    saved = school.teacher.post(url, inputs(page, **turned).dict(), follow=True).text
    assert f"The right option is number {4 - question.answer}" in saved
    assert "Right: 1 of 15" in pupil.client.get(f"{school.url}quiz/").text
    assert "answer it again" in late.client.post(f"{school.url}quiz/", left_open, follow=True).text
    assert not late.student.choices.exists()


def test_an_option_that_was_chosen_is_not_removed_unawares(school):
    question = school.course.questions.first()
    school.enrol("a").client.post(f"{school.url}quiz/", {f"q{question.pk}": 0})
    url = f"{school.url}questions/{question.pk}/"
    fewer = {f"{each}_options": "\n".join(parts["options"][1:]) for each, parts in question.wordings.items()}
    sent = inputs(school.teacher.get(url), answer="1", **fewer).dict()
    assert "Students chose an option that you removed" in school.teacher.post(url, sent).text
    school.teacher.post(url, sent | {"anew": "on"})
    assert not question.choices.exists()
