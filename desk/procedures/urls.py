from django.urls import path

from desk.procedures import forgetting, recording, reviewing

urlpatterns = [
    path("forms/<str:slug>/procedures/", reviewing.overview, name="procedures"),
    path("forms/<str:slug>/procedures/new/", reviewing.first_version, name="new_procedure"),
    path("forms/<str:slug>/procedures/<str:pk>/", reviewing.version, name="procedure"),
    path("forms/<str:slug>/proposals/<slug:signature>/", reviewing.first_version, name="proposal"),
    path("forms/<str:slug>/failures/", reviewing.failure_report, name="failures"),
    path("tickets/<str:number>/steps/", recording.record_step, name="steps"),
    path("tickets/<str:number>/similar/", recording.similar, name="similar"),
    path("tickets/<str:number>/user-data/", forgetting.download, name="user_data"),
    path("tickets/<str:number>/forget/", forgetting.forget, name="forget"),
]
