"""What a user asks of a run of a plan."""

from pydantic import BaseModel, ConfigDict, Field

from extractors.wrappers import Wrapper
from pared.services.fetch_plans.model import Plan
from pared.services.scraping.user_input import Values


class Run(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    plan: Plan
    wrapper: Wrapper | None = Field(
        None, description="Without one, each result is a page: its id, url and html."
    )
    values: Values = Field({}, description="For the plan's parameters, by nickname.")
    near: bool = Field(False, description="Merge records that are nearly the same.")
