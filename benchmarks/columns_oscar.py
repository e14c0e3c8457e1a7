"""Writes the catalogue pages of an Oscar shop that holds `posts.json`. It runs in Oscar's own environment."""

import json
from pathlib import Path

from applications.oscar_site import set_up
from django.apps import apps
from django.core.management import call_command
from django.test import Client

INDEX = {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": "index"}
set_up(OSCAR_PRODUCTS_PER_PAGE=10, HAYSTACK_CONNECTIONS={"default": INDEX})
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
