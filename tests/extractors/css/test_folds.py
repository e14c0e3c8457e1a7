"""What a tap would have unfolded shows without scripts, and what a page hides for other reasons does not."""

import pytest

from tests.running import PHONE
from tests.samples import PROSE, VIEWPORT, rewritten

ANSWER = "Every weekday from nine until two."
HIDE = "style='display:none'"
LONG = f"{'It depends on the tide. ' * 30}<b id=end>{ANSWER}</b>"
FOLDED = [
    f"<div onclick=go(this)><h3>Hours</h3><div class=x>{ANSWER}</div></div>",
    f"<dl><dt>Hours<dd class=x>{ANSWER}<dt>Prices<dd class=x>None</dl>",
    f"<p><b>When is it open?</b></p><p {HIDE}>{ANSWER}</p>",
    f"<h3>Hours</h3><div class=x>{ANSWER}</div><h3>Prices</h3>",
    f"<p>We are open<span id=dots>…</span><span class=x>{ANSWER}</span></p><button>Read more</button>",
    f"<p>{'We are open. ' * 30}<a href=#>more</a><span {HIDE}>{ANSWER}</span></p>",
    f"<a href=#t2>Hours</a>{PROSE}<div id=t2 class=x>{ANSWER}</div>",
    f"<button onclick=\"show('t2')\">Hours</button>{PROSE}<section id=t2 hidden>{ANSWER}</section>",
    f"<div class='box active'>{PROSE}</div><div class=box {HIDE}>{ANSWER}</div>",
    f"<div role=tabpanel style='position:absolute;opacity:0'>{ANSWER}</div>",
    f"<button>Hours</button><div style='max-height:0;overflow:hidden'>{ANSWER}</div>",
    f"<div class=spoilerBody {HIDE}>{ANSWER}</div>",
    f"<style>.open .x{{display:block}}</style>{PROSE}<div class=x>{ANSWER}</div>",
    f"<div style=cursor:pointer>Hours</div><div class=x>{ANSWER}</div>{PROSE}",
    f"<section class='x lazyload'>{ANSWER}</section>",
    f"<div class='x owl-carousel'><div>{ANSWER}</div></div>",
    f"<style>@media(min-width:50em){{.x{{display:block}}}}</style><button>Hours</button><p class=x>{ANSWER}",
    f"<div hidden=until-found>{ANSWER}</div>",
]
CLIPPED = [
    f"<div style='max-height:4em;overflow:hidden'>{LONG}</div><button>Mehr anzeigen</button>",
    f"<p style='display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:2;overflow:hidden'>"
    f"{LONG}</p><span>See more</span>",
    f"<button>Hours</button><div style='display:grid;grid-template-rows:0fr'>"
    f"<p style=overflow:hidden>{LONG}</div>",
]
NOT_FOLDED = [
    f"<button>Send</button><p class='x form-error'>{ANSWER}</p>",
    f"<button>Send</button><p class=x role=alert>{ANSWER}</p>",
    f"<button>Open</button><div class=x><div style=position:fixed>{ANSWER}</div></div>",
    f"<h3>Hours</h3><div class=x>{ANSWER}</div>{PROSE}",
    f"<button>Open</button><div class='x d-lg-block'>{ANSWER}</div>",
    f"<div class=x>{ANSWER}</div>",
]


def page_with(body, level="no-scripts", **settings):
    markup = f"{VIEWPORT}<style>.x{{display:none}}</style><script>1</script><main>{PROSE}{body}</main>{PROSE}"
    return rewritten(markup, level, **settings).data.decode()


@pytest.fixture(scope="module")
def tab(chromium):
    return chromium.new_page(**PHONE)


@pytest.mark.parametrize("body", FOLDED)
def test_folded_text_shows(tab, body):
    tab.set_content(page_with(body))
    assert ANSWER in tab.inner_text("body")


@pytest.mark.parametrize("body", CLIPPED)
def test_clipped_text_shows_to_its_end(tab, body):
    tab.set_content(page_with(body))
    assert tab.evaluate(
        """() => {
            const end = document.getElementById("end");
            return end.getBoundingClientRect().bottom <= end.parentNode.getBoundingClientRect().bottom + 1;
        }"""
    )


@pytest.mark.parametrize("body", NOT_FOLDED)
def test_other_hidden_text_stays_hidden(body):
    assert ANSWER not in page_with(body)


@pytest.mark.parametrize("hiding", [HIDE, "hidden", "hidden=until-found"])
def test_the_reader_keeps_a_folded_answer(tab, hiding):
    tab.set_content(page_with(f"<h3>When is it open?</h3><p {hiding}>{LONG}</p>{PROSE}", "reader"))
    assert ANSWER in tab.inner_text("body")


def test_what_a_wider_screen_shows_stays_while_its_rules_do():
    assert ANSWER in page_with(
        f"<style>@media(min-width:50em){{.x{{display:block}}}}</style><p class=x>{ANSWER}"
    )
