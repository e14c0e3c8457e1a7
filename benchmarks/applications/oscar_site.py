"""The settings and addresses of the benchmarks' django-oscar shops. It runs in Oscar's own environment."""

import django
import oscar
import oscar.defaults
from django.apps import apps
from django.conf import settings
from django.conf.urls.static import static
from django.urls import include, path

PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "oscar.apps.search.context_processors.search_form",
    "oscar.apps.checkout.context_processors.checkout",
    "oscar.core.context_processors.metadata",
]
SETTINGS = {
    "SECRET_KEY": "for a benchmark",
    "ALLOWED_HOSTS": ["*"],
    "SITE_ID": 1,
    "LANGUAGE_CODE": "en-gb",
    "ROOT_URLCONF": __name__,
    "STATIC_URL": "/static/",
    "MEDIA_URL": "/media/",
    "MEDIA_ROOT": "media",
    "EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend",
    "INSTALLED_APPS": [*oscar.INSTALLED_APPS, "sorl.thumbnail"],
    "DATABASES": {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}},
    "HAYSTACK_CONNECTIONS": {"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}},
    "MIDDLEWARE": [
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "oscar.apps.basket.middleware.BasketMiddleware",
    ],
    "TEMPLATES": [
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": PROCESSORS},
        }
    ],
}
urlpatterns = []


def set_up(**own: object) -> None:
    defaults = {name: value for name, value in vars(oscar.defaults).items() if name.isupper()}
    settings.configure(**defaults | SETTINGS | own)
    django.setup()
    urlpatterns.extend(static("/media/", document_root="media"))
    urlpatterns.append(path("i18n/", include("django.conf.urls.i18n")))
    urlpatterns.append(path("", include(apps.get_app_config("oscar").urls[0])))
