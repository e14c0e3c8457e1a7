"""`pared serve`."""

import typer

from pared.config import Config
from pared.options import configured

app = typer.Typer()


@app.command()
@configured(*sorted(Config.model_fields))
def serve(config: Config) -> None:
    """Run the proxy and its portal."""
    from pared.serving import run

    run(config)
