"""What a user asks of a crawl."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from extractors.wrappers import Wrapper
from pared.services.scraping.user_input import Values, web_address


class CrawlParameters(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    url: Annotated[str, Field(max_length=8000), AfterValidator(web_address)]
    form: int | None = Field(
        None, ge=0, description="Its place on the page, from 0; else the best search form."
    )
    values: Values = Field({}, max_length=200, description="Fields to hold fixed, by name.")
    exhaustive: bool = Field(False, description="Go on after the sample, and try words, without asking.")
    confirm: bool = Field(False, description="Submit the form that `form` names, even if it is no search.")
    near: bool = Field(False, description="Merge records that are nearly the same.")
    details: bool = Field(False, description="Add the labelled fields of each record's own page.")
    scripts: bool | None = Field(
        None, description="Run the page's scripts; by default, if the form needs it."
    )
    delay: float | None = Field(None, ge=0, le=900, description="Seconds between requests, above the least.")
    timeout: float = Field(30, gt=0, le=600, description="Seconds for which the site may be silent.")
    seed: int = Field(0, ge=0, description="The same seed gives the same sample.")
    wrapper: Wrapper | None = Field(None, description="Reads each page into named columns.")
