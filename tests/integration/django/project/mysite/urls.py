from django.db import transaction
from django.http import HttpResponse
from django.urls import include, path
from everytick.django import scheduler
from shop.models import Note
from shop.tasks import write


@transaction.atomic
def order(request, text):
    """It reads before it writes, which is what SQLite cannot wait for."""
    Note.objects.count()
    scheduler.sync.enqueue(write.with_args(text))
    return HttpResponse()


async def async_order(request, text):
    await scheduler.enqueue(write.with_args(text))
    return HttpResponse()


urlpatterns = [
    path("order/<text>", order),
    path("async-order/<text>", async_order),
    path("notes", lambda _: HttpResponse(str(Note.objects.count()))),
    path("scheduler/", include("everytick.django.urls")),
]
