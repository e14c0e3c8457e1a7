"""Collects pared's messages into each language's catalogue, and compiles the catalogues.

Run it after changing a message, fill in the empty entries of each `pared.po`, and run it again.
"""

from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, extract, mofile, pofile

from pared_i18n.languages import OWN_NAMES, Language
from pared_i18n.messages import DOMAIN, LOCALE_DIR

ROOT = Path(__file__).parent.parent
PACKAGES = ("extractors", "monitor", "pared", "pared_i18n", "proxy_addons")
LANGUAGES = [language for language in OWN_NAMES if language is not Language.ENGLISH]
HEADER = "# The translations are model-made, and no speaker has checked them."
_METHODS = {".py": ("python", "Message"), ".html": ("jinja2.ext:babel_extract", "_")}
_JINJA = {"trimmed": "true", "newstyle_gettext": "true", "silent": "false"}


def messages() -> dict[str, str]:
    """Each message's template, and the first file that has it."""
    found: dict[str, str] = {}
    for path in sorted(file for package in PACKAGES for file in (ROOT / package).rglob("*")):
        if path.suffix in _METHODS:
            (method, marker), source = _METHODS[path.suffix], path.read_bytes()
            if path.suffix == ".html" or marker.encode() in source:
                keywords = dict.fromkeys((marker, "gettext"))
                for _, text, *_ in extract.extract(method, BytesIO(source), keywords, options=_JINJA):
                    found.setdefault(text, path.relative_to(ROOT).as_posix())
    return found


def po_file(language: Language) -> Path:
    return LOCALE_DIR / language / "LC_MESSAGES" / f"{DOMAIN}.po"


def read(language: Language) -> Catalog:
    file = po_file(language)
    if file.exists():
        return pofile.read_po(BytesIO(file.read_bytes()))
    return Catalog(language.value, DOMAIN, HEADER, project="pared", version="", fuzzy=False)


def write(language: Language, catalog: Catalog, wanted: dict[str, str]) -> None:
    """Entries that are no longer wanted go, and new ones are added with no translation."""
    known = {entry.id: entry.string for entry in catalog if entry.id}
    for text in known:
        del catalog[text]
    for text, file in wanted.items():
        catalog.add(text, known.get(text, ""), [(file, 0)])
    catalog.last_translator = catalog.language_team = catalog.msgid_bugs_address = "none"
    catalog.revision_date = catalog.creation_date
    file = po_file(language)
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as source, file.with_suffix(".mo").open("wb") as compiled:
        pofile.write_po(source, catalog, width=0, include_lineno=False)
        mofile.write_mo(compiled, catalog)


if __name__ == "__main__":
    wanted = messages()
    for language in LANGUAGES:
        write(language, catalog := read(language), wanted)
        print(f"{language}: {sum(not entry.string for entry in catalog)} of {len(wanted)} to translate")
