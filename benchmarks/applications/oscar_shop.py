"""A django-oscar shop that sells one thing. It runs in the applications' environment, as its `manage.py`."""

import sys

import django
import oscar
import oscar.defaults
from django.conf import settings
from django.core.management import call_command, execute_from_command_line

PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "oscar.apps.search.context_processors.search_form",
    "oscar.apps.checkout.context_processors.checkout",
    "oscar.core.context_processors.metadata",
]
settings.configure(
    **{name: value for name, value in vars(oscar.defaults).items() if name.isupper()}
    | {"OSCAR_ALLOW_ANON_CHECKOUT": True},
    SECRET_KEY="for a benchmark",
    DEBUG=True,
    ALLOWED_HOSTS=["*"],
    SITE_ID=1,
    LANGUAGE_CODE="en-gb",
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    MEDIA_URL="/media/",
    MEDIA_ROOT="media",
    EMAIL_BACKEND="django.core.mail.backends.dummy.EmailBackend",
    INSTALLED_APPS=[*oscar.INSTALLED_APPS, "sorl.thumbnail"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}},
    HAYSTACK_CONNECTIONS={"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}},
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "oscar.apps.basket.middleware.BasketMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": PROCESSORS},
        }
    ],
)
django.setup()


def addresses() -> list:
    from django.apps import apps
    from django.conf.urls.static import static
    from django.urls import include, path

    return [
        *static("/media/", document_root="media"),
        path("i18n/", include("django.conf.urls.i18n")),
        path("", include(apps.get_app_config("oscar").urls[0])),
    ]


def seed() -> None:
    from oscar.core.loading import get_model

    def create(app: str, model: str, **values: object) -> object:
        return get_model(app, model).objects.create(**values)

    call_command("migrate")
    create("address", "Country", iso_3166_1_a2="IE", printable_name="Ireland", is_shipping_country=True)
    kind = create("catalogue", "ProductClass", name="Gear", track_stock=False)
    story = (
        "<p>Three strands of hemp, laid by hand, for mooring a small boat in a harbour that dries out.</p>"
    )
    rope = create("catalogue", "Product", title="Mooring rope", description=story * 20, product_class=kind)
    chandler = create("partner", "Partner", name="Chandler")
    create("partner", "StockRecord", product=rope, partner=chandler, partner_sku="1", price=9)


urlpatterns = addresses()
if __name__ == "__main__":
    seed() if sys.argv[1] == "seed" else execute_from_command_line()
