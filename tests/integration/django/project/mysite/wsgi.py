import os

from django.core.wsgi import get_wsgi_application
from everytick.django import scheduler

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mysite.settings")
application = get_wsgi_application()
scheduler.start_in_thread()
