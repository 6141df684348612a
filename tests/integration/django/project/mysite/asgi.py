import os

from django.core.asgi import get_asgi_application
from everytick.django import scheduler

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mysite.settings")
application = get_asgi_application()
scheduler.start_in_thread()
