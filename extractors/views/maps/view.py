"""Answers for a map, and for each address on one."""

from collections.abc import Iterator
from dataclasses import replace
from html import escape

from turbohtml import Element, Node

from extractors.document import Missing, Subresources
from extractors.settings import Opening, Quality
from extractors.views.maps import drawing
from extractors.views.maps.address import SITE, TOP, Address, Mode, ZoomStep, cut_at
from extractors.views.maps.excerpts import excerpt, hidden_text, make_plain, put_before
from extractors.views.maps.geometry import Rect
from extractors.views.maps.labels import Entry, label_of, size_label, size_of_atoms
from extractors.views.maps.markup import LIST_STYLE, MAP, NEXT, PREVIOUS, bar, map_markup, shrinking_style
from extractors.views.maps.placing import marked, place_schematic, place_surveyed
from extractors.views.maps.segments import Block, is_large, segment
from extractors.views.maps.source import Source
from extractors.views.maps.tiles import tile
from pared_i18n.messages import Message

ANCHOR = "pared-block"
WIDEST = 1000
_NOTHING = Rect(0, 0, 3, 1)
_BYTES_A_COLUMN = {Quality.LOW: 12, Quality.MEDIUM: 20, Quality.HIGH: 50}
_STYLE = LIST_STYLE + "body{max-width:none}#pared-title{font-size:1em;margin:8px}"


def show_map(source: Source, fetched: Subresources) -> Iterator[Missing]:
    page, atoms = source.page, source.parts.atoms
    address = Address.parse(page.settings.part)
    span = address.range_in(atoms) if address else None
    if address is None or span is None:
        yield from _map(source, fetched, None, 0, len(atoms), changed=address is not None)
    elif address.mode is Mode.AT:
        _scrolled(source, address, span[0])
    elif address.mode is Mode.BLOCK and not source.regions and is_large(source.parts, *span):
        yield from _map(source, fetched, address, *span)
    else:
        _block(source, address, *span)


def _map(
    source: Source,
    fetched: Subresources,
    address: Address | None,
    start: int,
    end: int,
    changed: bool = False,
) -> Iterator[Missing]:
    page, parts = source.page, source.parts
    settings = page.settings
    while settings.thumbnail and not (source.regions or settings.old or fetched.is_measured):
        with marked(parts.root):
            markup = page.tree.html
        yield Missing([], layout=markup)
    survey = fetched.layout
    if survey is None or not place_surveyed(parts.root, survey):
        survey = None
        place_schematic(parts.root, source.styles)
    blocks = _regions(source) or segment(parts, start, end)
    if address and len(blocks) < 2:
        _block(source, address, start, end)
        return
    blocks = blocks or [Block(start, end, [replace(parts.root, box=source.screen or _NOTHING, weight=1)])]
    held = [parts.atoms[block.start : block.end] for block in blocks]
    entries = [
        Entry(label_of(atoms, block.role), href, size_of_atoms(atoms))
        for atoms, block, href in zip(held, blocks, _links(source, address, blocks), strict=True)
    ]

    width = min(settings.width, WIDEST)
    tiles = tile([block.box for block in blocks], width, source.screen)
    tiles = [replace(one, focus=block.focus) for one, block in zip(tiles, blocks, strict=True)]
    fill = drawing.from_atoms(held)
    if survey:
        shot = drawing.read_picture(survey.picture)
        fill = drawing.from_picture(
            shot.convert("L") if settings.grey else shot, survey.covers, fill, soft=address is None
        )
    image = drawing.draw_map(
        tiles, [f"{at} {source.say(entry.label)}" for at, entry in enumerate(entries, 1)], fill
    )
    budget = width * _BYTES_A_COLUMN[settings.quality]
    picture = drawing.as_webp(image, budget) if survey else drawing.as_png(image)

    title = page.title[:200]
    notice = source.say(Message("The page has changed. This is its new map."))
    top = f"<p>{escape(notice)}</p>" * changed
    top += _bar(source, address) if address else f'<h1 id="pared-title">{escape(title)}</h1>' * bool(title)
    top += map_markup(source.say, picture, tiles, entries)
    nodes: list[Node | str] = []
    if not settings.proxied:
        nodes = _all_blocks(source, blocks)
    elif address:
        top += bar(
            source.say, (Message("All of this block"), source.link(str(replace(address, mode=Mode.WHOLE))))
        )
    else:
        top += bar(source.say, (Message("Site index"), source.link(SITE)))
    source.show(nodes, _STYLE + shrinking_style(width), top=top)
    if settings.proxied and address is None:
        source.map_title = title or page.url


def _regions(source: Source) -> list[Block]:
    """A display says itself what its blocks are."""
    blocks = []
    for region, section in zip(source.regions, source.page.body.select("body > section"), strict=False):
        inside = [atom for atom in source.parts.atoms if section in atom.nodes[0].ancestors]
        [part] = source.parts.cover(inside[0].start, inside[-1].end)
        place_schematic(part, source.styles, region)
        blocks.append(Block(part.start, part.end, [part]))
    return blocks


def _links(source: Source, address: Address | None, blocks: list[Block]) -> list[str]:
    settings, atoms = source.page.settings, source.parts.atoms
    if not settings.proxied:
        return [f"#{ANCHOR}-{number}" for number in range(1, len(blocks) + 1)]
    cuts = tuple(cut_at(atoms, number) for number in (*(block.start for block in blocks), blocks[-1].end))
    if settings.blocks is Opening.SCROLL and not source.regions:
        pairs = (ZoomStep(cuts[at : at + 2], 0) for at in range(len(blocks)))
        return [f"{source.link(str(Address(Mode.AT, (pair,))))}#{ANCHOR}" for pair in pairs]
    above = address.levels if address else ()
    return [source.link(str(Address(Mode.BLOCK, (*above, ZoomStep(cuts, at))))) for at in range(len(blocks))]


def _bar(source: Source, address: Address) -> str:
    before, after = (source.link(str(one)) if (one := address.neighbour(step)) else None for step in (-1, 1))
    return bar(source.say, (PREVIOUS, before), (MAP, source.link(address.above)), (NEXT, after))


def _block(source: Source, address: Address, start: int, end: int) -> None:
    piece, links, more = excerpt(source.page, source.parts, start, end), _bar(source, address), ""
    if address.mode is not Mode.HIDDEN and (hidden := hidden_text(piece)):
        target = source.link(str(replace(address, mode=Mode.HIDDEN)))
        more = bar(
            source.say, (Message("Show closed menus and panels (%(size)s)", size=size_label(hidden)), target)
        )
    piece = make_plain(source.page, piece, with_hidden=address.mode is Mode.HIDDEN)
    source.show([piece, more + links], top=links)


def _scrolled(source: Source, address: Address, start: int) -> None:
    page = source.page
    put_before(
        source.parts, start, Element("span", {"id": ANCHOR, "style": "position:absolute;scroll-margin:60px"})
    )
    style = "position:fixed;z-index:2147483647;right:0;bottom:0;padding:13px 20px;font:16px/18px sans-serif"
    target, words = escape(source.link(TOP)), escape(source.say(MAP))
    page.top = f'<a href="{target}" style="{style};background:#000;color:#fff">{words}</a>'


def _all_blocks(source: Source, blocks: list[Block]) -> list[Node | str]:
    """Where nothing can be fetched again, the blocks follow their map in the same page."""
    nodes: list[Node | str] = []
    for number, block in enumerate(blocks, 1):
        before, after = (
            f"#{ANCHOR}-{one}" if 0 < one <= len(blocks) else None for one in (number - 1, number + 1)
        )
        links = bar(source.say, (PREVIOUS, before), (MAP, "#top"), (NEXT, after), anchor=f"{ANCHOR}-{number}")
        nodes += [links, source.plain(block.start, block.end)]
    return nodes
