"""A django-oscar shop that sells one thing. It runs in the applications' environment, as its `manage.py`."""

import sys

from django.core.management import call_command, execute_from_command_line
from oscar_site import set_up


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


set_up(DEBUG=True, OSCAR_ALLOW_ANON_CHECKOUT=True)
if __name__ == "__main__":
    seed() if sys.argv[1] == "seed" else execute_from_command_line()
