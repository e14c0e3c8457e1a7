"""Writes an outline. Through the proxy it holds only what is open, and links open more."""

from functools import cached_property
from html import escape

from turbohtml import Element, Node

from extractors.views.maps.labels import size_of_atoms
from extractors.views.maps.markup import bar
from extractors.views.maps.source import Source
from extractors.views.outline.sections import UNTITLED, Section, find_sections
from extractors.views.outline.states import State, States
from extractors.views.outline.summary import Summariser, first_line, joined
from pared_i18n.messages import Message

_WORDS = {
    State.HIDDEN: Message("Hide"),
    State.LINE: Message("Line"),
    State.SUMMARY: Message("Summary"),
    State.FULL: Message("Full"),
}
_STYLE = (
    ".pared-head{font-size:1.05em;margin:0;padding:10px 10px 0;border-top:1px solid #8886}"
    ".pared-head small{font-weight:400;color:#666;white-space:nowrap}h1.pared-head{font-size:1.3em}"
    ":is(h3,h4,h5,h6).pared-head{font-size:1em;padding-inline-start:22px}.pared-brief{margin:4px 10px}"
    ".pared-head~.pared-bar{background:none;font-size:14px;line-height:18px}summary{padding:11px 10px}"
)


def show_outline(source: Source) -> None:
    outline = _Outline(source)
    source.show(outline.linked() if source.page.settings.proxied else outline.whole(), _STYLE)


class _Outline:
    def __init__(self, source: Source) -> None:
        self._source, self._atoms = source, source.parts.atoms
        self._sections = find_sections(source.parts, source.styles)

    def linked(self) -> list[Node | str]:
        source, states = self._source, States.parse(self._source.page.settings.part)
        everywhere = (
            (Message("All: hide") if state is State.HIDDEN else words, state)
            for state, words in _WORDS.items()
        )
        nodes: list[Node | str] = [
            bar(source.say, *((words, source.link(str(States(state)))) for words, state in everywhere))
        ]
        folded_under = UNTITLED
        for at, section in enumerate(self._sections):
            if section.level > folded_under:
                continue
            state = states.of(section.key, State.HIDDEN if section.folded else State.LINE)
            # Hiding everything leaves the headings, as a table of contents.
            folds = state is State.HIDDEN and (section.key in states.chosen or not states.everywhere)
            folded_under = (section.level if folds else UNTITLED) if section.level else folded_under
            nodes += [self._heading(section), *self._content(section, state)]
            offered = self._offered(at, state)
            nodes.append(
                bar(
                    source.say,
                    *(
                        (
                            _WORDS[other],
                            f"{source.link(str(states.choosing(section.key, other)))}#s{section.key}",
                        )
                        for other in offered
                    ),
                )
            )
        return nodes

    def whole(self) -> list[Node | str]:
        """Where nothing can be fetched again, all the text is sent, and the browser unfolds it."""
        nodes: list[Node | str] = []
        for section in self._sections:
            nodes += [self._heading(section), *self._content(section, State.LINE)]
            for state in (State.SUMMARY, State.FULL):
                folded = Element("details")
                for node in [
                    f"<summary>{escape(self._source.say(_WORDS[state]))}</summary>",
                    *(content := self._content(section, state)),
                ]:
                    folded.insert_adjacent_html("beforeend", node) if isinstance(
                        node, str
                    ) else folded.append(node)
                nodes += [folded] * bool(content)
        return nodes

    def _offered(self, at: int, state: State) -> list[State]:
        section, following = self._sections[at], self._sections[at + 1 : at + 2]
        if self._atoms[section.content]:
            return [other for other in State if other is not state]
        has_subsections = any(one.level > section.level for one in following)
        return [State.LINE if state is State.HIDDEN else State.HIDDEN] * has_subsections

    def _heading(self, section: Section) -> str:
        tag = f"h{section.level}" if section.titled else "h2"
        content = self._atoms[section.content]
        size = f" <small>{escape(self._source.say(size_of_atoms(content)))}</small>" if content else ""
        title, first = escape(self._source.say(section.title)), self._atoms[section.start]
        if section.titled and first.linked and (href := self._link_of(first.nodes)):
            title = f'<a href="{escape(href)}">{title}</a>'
        return f'<{tag} class="pared-head" id="s{section.key}">{title}{size}</{tag}>'

    def _link_of(self, nodes: list[Node]) -> str:
        """Where a heading leads, as those of teasers do."""
        elements = [node for node in (*nodes, nodes[0].parent) if isinstance(node, Element)]
        links = (element.closest("a[href]") or element.select_one("a[href]") for element in elements)
        href = next((link.attr("href") or "" for link in links if link is not None), "")
        return self._source.page.absolute(href) if href and not href.startswith("#") else ""

    def _content(self, section: Section, state: State) -> list[Node | str]:
        if state is State.HIDDEN or not self._atoms[section.content]:
            return []
        if state is State.FULL:
            return [self._source.plain(section.content.start, section.end)]
        paragraphs = self._paragraphs(section)
        if not paragraphs:
            return []
        if state is State.LINE:
            return [f'<p class="pared-brief">{escape(first_line(paragraphs))}</p>']
        sentences, keywords = self._summariser.summarise(section.title, paragraphs)
        label = escape(self._source.say(Message("Keywords:")))
        listed = f'<p class="pared-brief"><i>{label}</i> {escape(", ".join(keywords))}</p>' * bool(keywords)
        return [f'<p class="pared-brief">{escape(joined(sentences))}</p>{listed}']

    def _paragraphs(self, section: Section) -> list[str]:
        return [atom.text for atom in self._atoms[section.content] if atom.size]

    @cached_property
    def _summariser(self) -> Summariser:
        return Summariser([self._paragraphs(section) for section in self._sections])
