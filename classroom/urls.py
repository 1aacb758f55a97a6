from django.urls import include, path

from classroom.views import joining, labs, marking, preparing, talking, teaching, working

app_name = "classroom"

_course = [
    path("", teaching.course, name="course"),
    path("change/", teaching.change_course, name="change_course"),
    path("roster/", teaching.import_roster, name="roster"),
    path("codes/", teaching.personal_codes, name="codes"),
    path("labs/", teaching.lab_results, name="lab_results"),
    path("reading/", preparing.class_reading, name="class_reading"),
    path("quiz/", preparing.take_quiz, name="quiz"),
    path("questions/", preparing.results, name="results"),
    path("questions/new/", preparing.edit_question, name="question"),
    path("questions/<int:question_id>/", preparing.edit_question, name="question"),
]
_work = [
    path("", working.guide, name="work"),
    path("notes/", working.autosave, name="notes"),
    path("start-over/", working.end_preview, name="end_preview"),
    path("form/", working.edit_form, name="form"),
    path("preview/", working.preview, name="preview"),
    path("workbook/", working.workbook, name="workbook"),
    path("diagram/", working.draw, name="diagram"),
    path("diagram/picture/", working.diagram_file, name="diagram_file"),
    path("tests/<slug:kind>/", talking.converse, name="trial"),
    path("tests/<slug:kind>/coach/", talking.coach, name="coach"),
]
urlpatterns = [
    path("", joining.home, name="home"),
    path("join/", joining.join, name="join"),
    path("try/<slug:token>/", talking.guest, name="guest"),
    path("reading/", preparing.reading, name="reading"),
    path("labs/history/", labs.history_lab, name="history"),
    path("labs/retraction/", labs.retraction_lab, name="retraction"),
    path("labs/compression/", labs.compression_lab, name="compression"),
    path("labs/pairs/", labs.pairs_lab, name="pairs"),
    path("classes/<int:course_id>/", include(_course)),
    path("students/<int:student_id>/", teaching.change_student, name="student"),
    path("assignments/<int:assignment_id>/", teaching.assignment, name="assignment"),
    path("assignments/<int:assignment_id>/grades/", teaching.grade_book, name="grades"),
    path("homework/<int:assignment_id>/", include(_work)),
    path("submissions/<int:submission_id>/", marking.show, name="submission"),
    path("submissions/<int:submission_id>/workbook/", marking.workbook, name="submission_book"),
]
