from datetime import date
from io import BytesIO

import pytest
import turbohtml
from lxml import etree
from PIL import Image
from pptx import Presentation
from pptx.chart.data import BubbleChartData, CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from extractors.views.slides.deck import DeckError
from extractors.views.slides.reading import read_deck
from extractors.views.slides.wording import words_of
from tests.mapped import area, areas, box
from tests.running import Pared, command


def powerpoint(path, heading="Tides"):
    deck, photo = Presentation(), Image.new("RGB", (200, 100), "red")
    photo.paste("lime", (100, 0, 200, 100))
    photo.save(data := BytesIO(), "PNG")
    first, hidden, second = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 5, 5))
    first.shapes.title.text, first.placeholders[1].text = (
        heading,
        "The moon pulls <b>the sea</b>\nTwice a day",
    )
    first.background.fill.solid()
    first.background.fill.fore_color.rgb = RGBColor(0, 0, 128)
    group = first.shapes.add_group_shape()
    group.shapes.add_picture(data, Inches(6), Inches(4), Inches(3), Inches(3)).crop_right = 0.5
    first.notes_slide.notes_text_frame.text = hidden.shapes.title.text = "Exam answers"
    hidden.element.set("show", "0")
    second.shapes.title.text = "Heights"
    table = second.shapes.add_table(1, 2, Inches(1), Inches(2), Inches(3), Inches(1)).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Spring", "6 m"
    figures = CategoryChartData()
    figures.categories = ["May"]
    figures.add_series("Neap", [2.5])
    second.shapes.add_chart(XL_CHART_TYPE.PIE, Inches(5), Inches(2), Inches(4), Inches(4), figures)
    deck.save(path)
    return path


def picture(data):
    return Image.open(BytesIO(data)).convert("RGB")


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    with Pared(folder / "data") as running:
        done = command("slides", "add", powerpoint(folder / "Week 1.PPTX"), "--data-dir", running.data_dir)
        assert done.stdout == "http://pared.internal/slides/week-1\n"
        yield running


def test_a_powerpoint_deck_is_read_without_what_its_author_hid(tmp_path):
    first, second = read_deck(powerpoint(tmp_path / "a").read_bytes())
    assert [block.text for block in first.layout.blocks][:2] == [
        "Tides",
        "The moon pulls <b>the sea</b>\nTwice a day",
    ]
    assert second.layout.whole.text == "Heights\n\nSpring\t6 m\n\nChart\tMay\nNeap\t2.5"
    assert [colour for _, colour in picture(first.pictures["3"]).getcolors()] == [(255, 0, 0)]
    assert [colour for _, colour in picture(first.pictures["background"]).getcolors()] == [(0, 0, 128)]
    assert picture(first.pictures["whole"]).getpixel((960, 700)) == (255, 0, 0)


def test_a_pdf_is_read_into_paragraphs_and_pictures(chromium, origin):
    Image.new("RGB", (9, 9), "red").save(data := BytesIO(), "PNG")
    page = chromium.new_page()
    page.goto(
        origin.add(f"""<body style="background:#ff0;font:20px sans-serif"><h1>Tides</h1>
        <div style="display:flex;gap:200px">
        <p>The moon<br>pulls<p>The sun<br>helps</div>
        <img width=200 src={origin.add(data.getvalue(), "image/png")}>
        <h1 style="break-before:page">Heights</h1>""")
    )
    first, second = read_deck(page.pdf(width="800px", height="600px", print_background=True))
    assert [block.text for block in first.layout.blocks] == ["Tides", "The moon\npulls", "The sun\nhelps", ""]
    assert picture(first.pictures["4"]).getpixel((50, 50)) == (255, 0, 0)
    assert picture(first.pictures["background"]).crop((5, 5, 1000, 800)).getcolors()[0][0] == 995 * 795
    assert second.heading == "Heights"


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "neither"),
        (b"PK\x03\x04", "damaged"),
        (b"%PDF-1.4 x", "damaged"),
        (b"\xd0\xcf\x11\xe0", "old .ppt"),
    ],
)
def test_what_is_no_deck_is_explained(data, said):
    with pytest.raises(DeckError, match=said):
        read_deck(data)


def test_each_slide_is_a_map_with_four_extra_blocks(proxy):
    portal = proxy.portal()
    tree = turbohtml.parse(portal.get("/slides/week-1/1").text)
    assert [one.attr("alt") for one in areas(tree)][3:] == ["Whole slide", "Background", "Next", "Previous"]
    assert all(right - left >= 44 <= bottom - top for left, top, right, bottom in map(box, areas(tree)))
    assert "3 Picture 1 picture" in tree.text
    assert "Slide 2 of 2" in portal.get(area(tree, "Next").attr("href")).text
    assert "Heights" in portal.get(area(tree, "Previous").attr("href")).text
    background = turbohtml.parse(portal.get(area(tree, "Background").attr("href")).text)
    assert "moon" not in background.text
    assert picture(portal.get(background.select_one("main img").attr("src")).content).getpixel((9, 9))[0] < 9
    for missing in ("none", "week-1/3", "week-1/1/9", "week-1/1/layout/picture", "week-1/1/1/picture", "%00"):
        assert portal.get(f"/slides/{missing}").status_code == 404


def test_a_student_keeps_a_block_with_a_note_and_exports_it(proxy, chromium):
    page = proxy.phone(chromium).new_page()
    page.goto("http://pared.internal/slides/week-1/1")
    left, top, *_ = box(area(turbohtml.parse(page.content()), "moon"))
    page.locator("img[usemap]").tap(position={"x": left + 22, "y": top + 22}, force=True)
    page.fill("textarea", "# Ask <i>why</i>")
    page.tap("text=Keep this")
    page.tap("text=your notes")
    with page.expect_download() as download:
        page.tap("text=Markdown")
    assert download.value.path().read_text() == (
        "## Tides, slide 1\n\n"
        "> The moon pulls \\<b\\>the sea\\</b\\>  \n> Twice a day\n\n\\# Ask \\<i\\>why\\</i\\>\n"
    )
    assert "Ask" not in proxy.portal().get("/notes").text


def test_notes_outlive_their_deck(proxy, tmp_path):
    def slides(*arguments):
        return command("slides", *arguments, "--data-dir", proxy.data_dir)

    portal, file = proxy.portal(), powerpoint(tmp_path / "two.pptx", "Waves")
    assert slides("add", file).returncode == 0
    assert (
        portal.post("/slides/two/1/3", data={"note": "Red"}, headers={"pared-token": "x"}).status_code == 403
    )
    portal.post("/slides/two/1/3", data={"note": "Red"})
    assert "--replace" in slides("add", file).stderr
    assert slides("list").stdout == "two\t2\tWaves\nweek-1\t2\tTides\n"
    assert slides("remove", "Two").returncode == 0
    exported = turbohtml.parse(portal.get("/notes.html").text)
    assert "Red" in exported.text and exported.select_one("img[src^='data:image/']")
    portal.post(turbohtml.parse(portal.get("/notes").text).select_one("form").attr("action"))
    assert "Nothing is kept" in portal.get("/notes").text


def blank_slides(count=1):
    deck = Presentation()
    return deck, [deck.slides.add_slide(deck.slide_layouts[6]) for _ in range(count)]


def texts_of(deck):
    deck.save(data := BytesIO())
    return [block.text for slide in read_deck(data.getvalue()) for block in slide.layout.blocks]


def test_superscripts_and_subscripts_stay_what_they_are():
    deck, [slide] = blank_slides()
    box = slide.shapes.add_textbox(0, 0, Inches(8), Inches(1))
    cell = slide.shapes.add_table(1, 2, 0, Inches(3), Inches(8), Inches(1)).table.cell(0, 0)
    runs = [("10", 0), ("2", 30), ("1", 30), (" H", 0), ("2", -25), ("O e", 0), ("iπ", 30)]
    for holder in (box, cell):
        for words, percent in runs:
            run = holder.text_frame.paragraphs[0].add_run()
            run.text = words
            run.font._element.set("baseline", str(percent * 1000))
    assert texts_of(deck) == ["10²¹ H₂O e^(iπ)", "10²¹ H₂O e^(iπ)\t"]


def test_an_equation_keeps_its_fractions_powers_and_roots():
    equation = (
        "<p><f><num><t>1</t></num><den><t>2a</t></den></f><sSup><e><d><e><t>x+1</t></e></d></e>"
        "<sup><t>2</t></sup></sSup><rad><deg/><e><t>2</t></e></rad></p>"
    )
    assert words_of(etree.fromstring(equation)) == "1/(2a)(x+1)²√2"


def test_charts_keep_their_x_values_and_dates():
    deck, slides = blank_slides(3)
    scatter, bubbles, line = XyChartData(), BubbleChartData(), CategoryChartData()
    series = scatter.add_series("Tide")
    series.add_data_point(0.5, 7)
    series.add_data_point(2, 9)
    bubbles.add_series("Port").add_data_point(1, 2, 30)
    line.categories = [date(2026, 5, 1), date(2026, 5, 2)]
    line.add_series("Height", [None, 4])
    kinds = XL_CHART_TYPE.XY_SCATTER, XL_CHART_TYPE.BUBBLE, XL_CHART_TYPE.LINE
    for slide, kind, data in zip(slides, kinds, (scatter, bubbles, line), strict=True):
        slide.shapes.add_chart(kind, 0, 0, Inches(8), Inches(5), data)
    assert texts_of(deck) == [
        "Chart\nTide X\t0.5\t2\nTide Y\t7\t9",
        "Chart\nPort X\t1\nPort Y\t2\nPort ○\t30",
        "Chart\t2026-05-01\t2026-05-02\nHeight\t\t4",
    ]


@pytest.mark.parametrize("padding", ["1px 12px", "14px 40px"])
def test_a_pdf_keeps_its_tables_and_superscripts(chromium, padding):
    page = chromium.new_page()
    page.set_content(f"""<body style="font:20px sans-serif"><style>td,th{{padding:{padding}}}</style>
        <h1>Stars</h1><p>About 10<sup>21</sup> of them, and H<sub>2</sub>O too
        <table><tr><th>Name<th>Mass<th>Seen<tr><td>Sun<td>1<td>By day<br>only
        <tr><td>Vega<td><td>At night</table><ul style="margin-top:60px"><li>First<li>Second</ul>""")
    [slide] = read_deck(page.pdf(width="800px", height="600px"))
    assert [block.text for block in slide.layout.blocks] == [
        "Stars",
        "About 10²¹ of them, and H₂O too",
        "Name\tMass\tSeen\nSun\t1\tBy day only\nVega\t\tAt night",
        "First\nSecond",
    ]


def publish(proxy, path, *slides):
    deck, blanks = blank_slides(len(slides))
    for slide, texts in zip(blanks, slides, strict=True):
        for at, text in enumerate(texts):
            slide.shapes.add_textbox(0, Inches(2 * at), Inches(8), Inches(1)).text = text
    deck.save(path)
    assert command("slides", "add", path, "--replace", "--data-dir", proxy.data_dir).returncode == 0


def test_notes_follow_their_blocks_when_a_deck_is_replaced(proxy, tmp_path):
    def note_at(place):
        return turbohtml.parse(portal.get(f"/slides/moved/{place}").text).select_one("textarea").text

    portal, file = proxy.portal(), tmp_path / "moved.pptx"
    publish(proxy, file, ["Yes", "Yes", "Dropped"])
    for block, note in enumerate(("One", "Two", "Three"), 1):
        portal.post(f"/slides/moved/1/{block}", data={"note": note})
    assert [note_at("1/1"), note_at("1/2")] == ["One", "Two"]
    stale = turbohtml.parse(portal.get("/slides/moved/1/1").text).select("form input")

    publish(proxy, file, ["New"], ["Yes", "Other", "Yes"])
    assert [note_at(place) for place in ("1/1", "2/1", "2/2", "2/3")] == ["", "One", "", "Two"]
    listed = turbohtml.parse(portal.get("/notes").text)
    links = [link.attr("href") for link in listed.select("h2 a[href*=moved]")]
    assert links == ["/slides/moved/2/1", "/slides/moved/2/3"]
    assert "no longer shows" in listed.text and "Three" in listed.text

    typed = {field.attr("name"): field.attr("value") for field in stale} | {"note": "Late"}
    refused = turbohtml.parse(portal.post("/slides/moved/1/1", data=typed).text)
    assert "has changed" in refused.text and refused.select_one("textarea").text == "Late"
    assert note_at("1/1") == ""
    command("slides", "remove", "moved", "--data-dir", proxy.data_dir)


def test_a_map_fits_a_narrow_screen_and_its_areas_move_with_it(proxy, chromium):
    page = chromium.new_page(viewport={"width": 320, "height": 1000})
    page.goto(f"{proxy.url}/slides/week-1/1")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    place = page.locator(".pared-map").bounding_box()
    page.mouse.click(place["x"] + place["width"] * 0.77, place["y"] + place["height"] - 4)
    page.wait_for_url("**/slides/week-1/2")
