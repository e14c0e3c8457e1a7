"""The files that wrappers and plans are kept in: versioned JSON whose every key is known."""

import json
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from turbohtml import Element

from extractors.wrappers.errors import WrapperError

LARGEST_FILE = 5_000_000


def _selector(text: str) -> str:
    if text:
        Element("p").matches(text)
    return text


Selector = Annotated[str, Field(max_length=20_000), AfterValidator(_selector)]


class FileSection(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class File(FileSection):
    format: str
    version: int

    def written(self) -> str:
        return (
            json.dumps(self.model_dump(mode="json", exclude_defaults=True), indent=1, ensure_ascii=False)
            + "\n"
        )

    @classmethod
    def read(cls, data: bytes | str, kind: str) -> Self:
        given = read_json(data)
        if not isinstance(given, dict) or given.get("format") != f"pared-{kind}":
            raise WrapperError(f'this is not a {kind}: it lacks "format": "pared-{kind}"')
        if isinstance(given.get("version"), int) and given["version"] > 1:
            raise WrapperError(f"this {kind} has version {given['version']}, which needs a newer pared")
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or kind
            raise WrapperError(f"{where}: {first['msg'].removeprefix('Value error, ')}") from None


def read_json(data: bytes | str) -> Any:
    if len(data) > LARGEST_FILE:
        raise WrapperError(f"the file is larger than {LARGEST_FILE // 1_000_000} MB")
    try:
        return json.loads(data.removeprefix("\ufeff") if isinstance(data, str) else data, strict=False)
    except UnicodeDecodeError:
        raise WrapperError("the file is not in UTF-8; save it in that encoding") from None
    except json.JSONDecodeError as error:
        raise WrapperError(f"the file is not JSON from line {error.lineno}, column {error.colno}") from None
    except ValueError:
        raise WrapperError("the file holds a number that is too long") from None
    except RecursionError:
        raise WrapperError("the file is nested too deeply") from None
