"""Writes the catalogue pages of an Oscar shop that holds `posts.json`. It runs in Oscar's own environment."""

import json
from pathlib import Path

import django
import oscar
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.test import Client
from django.urls import include, path
from oscar import defaults

settings.configure(
    **{name: value for name, value in vars(defaults).items() if name.isupper()}
    | {"OSCAR_PRODUCTS_PER_PAGE": 10},
    SECRET_KEY="benchmark",
    ALLOWED_HOSTS=["*"],
    SITE_ID=1,
    STATIC_URL="/static/",
    MEDIA_URL="/media/",
    MEDIA_ROOT="media",
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=[*oscar.INSTALLED_APPS, "sorl.thumbnail"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    HAYSTACK_CONNECTIONS={
        "default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": "index"}
    },
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "oscar.apps.basket.middleware.BasketMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "oscar.apps.search.context_processors.search_form",
                    "oscar.core.context_processors.metadata",
                ]
            },
        }
    ],
)
django.setup()
urlpatterns = [
    path("i18n/", include("django.conf.urls.i18n")),
    path("", include(apps.get_app_config("oscar").urls[0])),
]
call_command("migrate", verbosity=0)
kind = apps.get_model("catalogue", "ProductClass").objects.create(name="Book")
partner = apps.get_model("partner", "Partner").objects.create(name="Shop")
for post in json.loads(Path("posts.json").read_text()):
    product = kind.products.create(title=post["title"])
    product.stockrecords.create(
        partner=partner, partner_sku=post["number"], price=post["price"], num_in_stock=post["stock"]
    )
call_command("rebuild_index", interactive=False, verbosity=0)
for page in (1, 2, 3):
    Path(f"page{page}.html").write_bytes(Client().get(f"/catalogue/?page={page}").content)
