from django.urls import include, path

from desk.views import board, charts, health, inbox, learning, places, replying, ticket

app_name = "desk"
urlpatterns = [
    path("", include("desk.procedures.urls")),
    path("", inbox.inbox, name="inbox"),
    path("count/", inbox.count, name="count"),
    path("health/", health.show, name="health"),
    path("health/mend/", health.act, name="mend"),
    path("forms/<str:slug>/", board.show, name="board"),
    path("forms/<str:slug>/download/", board.download, name="download"),
    path("forms/<str:slug>/move/", board.move, name="move"),
    path("forms/<str:slug>/charts/", charts.charts, name="charts"),
    path("forms/<str:slug>/places/", places.show, name="places"),
    path("forms/<str:slug>/misses/", learning.not_understood, name="misses"),
    path("forms/<str:slug>/cases/", learning.case_list, name="cases"),
    path("forms/<str:slug>/cases/<str:pk>/", learning.one_case, name="case"),
    path("tickets/<str:number>/", ticket.show, name="ticket"),
    path("tickets/<str:number>/cell/", ticket.cell, name="cell"),
    path("tickets/<str:number>/files/<str:name>", ticket.file, name="file"),
    path("tickets/<str:number>/reply/", replying.reply, name="reply"),
    path("tickets/<str:number>/save-case/", learning.save_ticket, name="save_case"),
    path("tickets/<str:number>/<str:action>/", ticket.act, name="act"),
]
