"""`path("scheduler/", include("everytick.django.urls"))`"""

from django.urls import path

from .views import dashboard

app_name = "everytick"
urlpatterns = [path("", dashboard, name="dashboard"), path("<path:rest>", dashboard, name="dashboard")]
