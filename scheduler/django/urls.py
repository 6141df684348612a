"""`path("scheduler/", include("everytick.django.urls"))`"""

from django.urls import path

from .project import require_the_app
from .views import dashboard

require_the_app()

app_name = "everytick"
urlpatterns = [path("", dashboard, name="dashboard"), path("<path:rest>", dashboard, name="dashboard")]
