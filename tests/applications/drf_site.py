"""Django REST framework's browsable API with django-filter. The variant is `page`, `offset` or `cursor`."""

import sys

import django
import seeded
from django.conf import settings
from django.db import connection, models

settings.configure(
    SECRET_KEY="for tests",
    ALLOWED_HOSTS=["*"],
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", "rest_framework", "django_filters"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{sys.argv[2]}/items.db"}},
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    REST_FRAMEWORK={"PAGE_SIZE": 25},
)
django.setup()
urlpatterns = []


class Item(models.Model):
    name = models.CharField(max_length=80)
    category = models.CharField(max_length=20, choices=[(each, each) for each in seeded.CATEGORIES])
    condition = models.CharField(choices=[(each, each) for each in ("new", "used", "broken")])
    price = models.IntegerField()
    in_stock = models.BooleanField()

    class Meta:
        app_label = "shop"
        ordering = ("id",)


def seed(_folder):
    with connection.schema_editor() as editor:
        editor.create_model(Item)
    Item.objects.bulk_create(Item(**item) for item in seeded.items())


def application(_folder, variant):
    from django.core.wsgi import get_wsgi_application
    from django_filters.rest_framework import DjangoFilterBackend
    from rest_framework import filters, pagination, routers, serializers, viewsets

    class ItemSerializer(serializers.ModelSerializer):
        class Meta:
            model, fields = Item, "__all__"

    class Items(viewsets.ModelViewSet):
        queryset, serializer_class = Item.objects.all(), ItemSerializer
        filter_backends = (DjangoFilterBackend, filters.SearchFilter, filters.OrderingFilter)
        filterset_fields = ("category", "condition", "in_stock")
        search_fields, ordering_fields, ordering = ("name",), ("name", "price"), ("id",)
        pagination_class = {
            "offset": pagination.LimitOffsetPagination,
            "cursor": pagination.CursorPagination,
        }.get(variant, pagination.PageNumberPagination)

    router = routers.DefaultRouter()
    router.register("items", Items)
    urlpatterns.extend(router.urls)
    return get_wsgi_application()


seeded.main(seed, application)
