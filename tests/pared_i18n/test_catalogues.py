"""The catalogues are complete and sound, and each user gets pared's words in their own language."""

import gettext
import pickle
import re
from contextlib import closing
from datetime import date
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pared_i18n.languages import OWN_NAMES, Language
from pared_i18n.messages import Message, format_day, joined, translate
from scripts import translations
from tests.running import PAGE
from tests.samples import PROSE, VIEWPORT

each_language = pytest.mark.parametrize("language", translations.LANGUAGES)
TAG = re.compile(r"<[^<>]*>")
ENTITY = re.compile(r"&\w+;")
SETTINGS = "http://pared.internal/preferences"
MENU = "".join(f'<li><a href="/section/{number}">Section {number}</a>' for number in range(30))
ARTICLE = (
    f"{VIEWPORT}<title>Tides</title><nav><ul>{MENU}</ul></nav><article><h1>Tides</h1>{PROSE * 5}</article>"
)


@cache
def entries(language):
    """The usable translations in a language's `.po` file, by their English text."""
    return {entry.id: entry.string for entry in translations.read(language) if entry.id and not entry.fuzzy}


def differing(language, feature):
    """The entries whose translation differs from the English in a feature."""
    return {text: words for text, words in entries(language).items() if feature(text) != feature(words)}


@pytest.fixture(scope="module")
def source_messages():
    return translations.messages().keys()


@each_language
def test_every_message_of_the_source_is_translated(language, source_messages):
    translated = {text for text, words in entries(language).items() if words.strip()}
    assert source_messages
    assert translated == source_messages, "run scripts/translations.py, and fill in the empty entries"


@each_language
def test_placeholders_and_per_cent_signs_survive(language):
    assert differing(language, lambda text: sorted(re.findall(r"%\(\w+\)s|%%|%", text))) == {}


@each_language
def test_tags_and_code_survive(language):
    assert differing(language, lambda text: sorted(TAG.findall(text))) == {}
    assert differing(language, lambda text: sorted(re.findall(r"<code>.*?</code>", text))) == {}


@each_language
def test_tags_close_in_order(language):
    for words in entries(language).values():
        open_tags = []
        for closes, name in re.findall(r"<(/?)(\w+)", words):
            if closes:
                assert open_tags[-1:] == [name], words
                open_tags.pop()
            else:
                open_tags.append(name)
        assert not open_tags, words


@each_language
def test_translations_add_no_markup(language):
    """They go into pages unescaped, and some stand in attributes."""
    for text, words in entries(language).items():
        assert not set('"<>&') & set(ENTITY.sub("", TAG.sub("", words))), words
        assert not ENTITY.search(words) or ENTITY.search(text), words


@each_language
def test_names_and_values_that_users_type_survive(language):
    names = re.compile(
        r"\b(?:pared\.crt|pared|example\.org|utf-8|iso-8859-1|shift_jis|no-transform|iframe|auto|20 kB)\b"
    )
    for text, words in entries(language).items():
        assert all(name in words for name in names.findall(text)), words


@each_language
@pytest.mark.parametrize(
    "label", ["Original, or settings", "Keep this", "Site index", "HTTPS is on.", "For later", "Other"]
)
def test_a_quoted_label_reads_as_the_label_does(language, label):
    quoted = re.compile(rf"(?:“|<b>|under ){re.escape(label.rstrip('.'))}(?:”|</b>|\.)")
    quoting = [words for text, words in entries(language).items() if quoted.search(text)]
    assert quoting
    assert all(entries(language)[label].rstrip(".。।") in words for words in quoting)


@each_language
def test_the_compiled_catalogue_equals_its_source(language):
    with translations.po_file(language).with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)._catalog
    assert {text: words for text, words in compiled.items() if text} == entries(language)


def test_a_message_in_a_message_is_translated():
    message = Message("<b>%(size)s</b> since %(day)s.", size="5 MB", day=format_day(date(2027, 3, 9)))
    assert message == translate(message, Language.ENGLISH) == "<b>5 MB</b> since 9 March."
    assert translate(message, Language.SPANISH) == "<b>5 MB</b> desde el 9 de marzo."
    assert translate(message, Language.CHINESE) == "自3月9日起已用 <b>5 MB</b>。"


def test_joined_translates_its_messages_and_leaves_plain_text():
    message = joined(Message("Back"), "", "Back 100%(x)s", joined(Message("Map"), "!"), between=" % ")
    assert message == "Back % Back 100%(x)s % Map!"
    assert translate(message, Language.FRENCH) == "Retour % Back 100%(x)s % Plan!"
    assert translate(joined(), Language.FRENCH) == ""


def test_a_message_from_a_worker_process_is_still_translated():
    message = pickle.loads(pickle.dumps(Message("Slide %(number)s", number=3)))
    assert translate(message, Language.RUSSIAN) == "Слайд 3"


@pytest.mark.parametrize(
    ("header", "code"),
    [
        ("es", "es"),
        ("pt-BR,pt;q=0.9,en;q=0.8", "pt"),
        ("zh-Hans-CN", "zh"),
        ("es-419", "es"),
        ("FR-ca", "fr"),
        ("hi_IN", "hi"),
        ("in-ID", "id"),
        ("en-US,en;q=0.9,ru;q=0.8", "en"),
        ("en;q=0.5, ar ; Q=0.8", "ar"),
        ("ru,fr", "ru"),
        ("ru;q=0.7,fr;q=0.700", "ru"),
        ("ru;q=0,fr;q=0.001", "fr"),
        ("ru;q=0.0", "en"),
        ("sw-KE,sw;q=0.9,fr;q=0.2", "fr"),
        ("de,ja", "en"),
        ("est,frr", "en"),
        ("*", "en"),
        ("auto", "en"),
        ("", "en"),
        (";;,=q,\x00", "en"),
        ("ru;q=high,es;q=nan,,fr;q=0.1", "fr"),
    ],
)
def test_the_browsers_best_known_language_is_chosen(header, code):
    assert Language.AUTO.for_browser(header) is Language(code)


PIECES = st.sampled_from([*Language, ",", ";q=", "0", "1", ".", "-", " ", "*"]) | st.text(max_size=3)


@given(st.lists(PIECES).map("".join), st.sampled_from(list(OWN_NAMES)))
def test_any_header_gives_a_language_and_none_overrides_a_preference(header, preferred):
    assert Language.AUTO.for_browser(header) in OWN_NAMES
    assert preferred.for_browser(header) is preferred


def asking_for(language):
    return PAGE | {"accept-language": f"{language}-XX,{language};q=0.9,en;q=0.8"}


def root_tag(answer):
    return re.search(r"<html[^>]*>", answer.text)[0]


@each_language
def test_a_reader_pages_labels_are_in_the_browsers_language(pared, origin, language):
    with closing(pared.client("level=reader", headers=asking_for(language))) as client:
        page = client.get(origin.add(ARTICLE)).text
    assert f">{entries(language)['Rest of the page']}<" in page
    assert "Rest of the page" not in page
    assert "The tide came in" in page


@each_language
def test_a_notice_and_the_settings_are_in_the_browsers_language(pared, origin, language):
    def hang_up(asked):
        asked.close_connection = True

    with closing(pared.client(headers=asking_for(language))) as client:
        notice, settings = client.get(origin.add(hang_up)), client.get(SETTINGS)
    assert notice.status_code == 502
    assert entries(language)["The site cannot be reached"] in notice.text
    for text in ("Your settings", "Picture quality", "Main content only"):
        assert entries(language)[text] in settings.text
        assert text not in settings.text
    direction = " dir=rtl" if language == "ar" else ""
    assert root_tag(notice) == root_tag(settings) == f"<html lang={language}{direction}>"


def test_the_preference_wins_over_the_header(pared, origin):
    with closing(pared.client("level=reader, language=ru", headers=asking_for("fr"))) as client:
        assert "Остальное" in client.get(origin.add(ARTICLE)).text
        assert "Ваши настройки" in client.get(SETTINGS).text


def test_users_do_not_get_a_page_that_was_cached_in_another_language(pared, origin):
    """The headers are the same and the origin is asked once, so only pared's own cache key parts them."""
    url = origin.add(ARTICLE, cache_control="public, max-age=600")
    labels = {"es": "Resto de la página", "fr": "Reste de la page", "en": "Rest of the page"}
    for language in [*labels, *labels]:
        with closing(pared.client(f"level=reader, language={language}")) as client:
            page = client.get(url).text
        assert [each for each, label in labels.items() if label in page] == [language]
    assert len(origin.asked(url)) == 1


def test_a_browser_that_changes_language_is_not_told_to_keep_its_copy(pared, origin):
    def article(asked):
        unchanged = '"one"' in asked.headers.get("if-none-match", "")
        asked.reply("" if unchanged else ARTICLE, status=304 if unchanged else 200, etag='"one"')

    url = origin.add(article)
    with closing(pared.client("level=reader")) as client:
        held = {"if-none-match": client.get(url, headers=asking_for("es")).headers["etag"]}
        assert client.get(url, headers=asking_for("es") | held).status_code == 304
        assert "Reste de la page" in client.get(url, headers=asking_for("fr") | held).text
