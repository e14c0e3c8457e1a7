"""Takes representations out of a DASH manifest (ISO/IEC 23009-1), in each of its periods."""

from collections.abc import Hashable

from lxml import etree

from extractors.video.renditions import Ceiling, Rendition, codec_families, has_video, suitable

type Node = etree._Element

_SWITCHING = "urn:mpeg:dash:adaptation-set-switching:2016"
_TRICK_MODE = "http://dashif.org/guidelines/trickmode"
_DESCRIPTORS = ("{*}Role", "{*}Accessibility", "{*}Viewpoint", "{*}Label", "{*}EssentialProperty")
_UPPER_BOUNDS = ("maxWidth", "maxHeight", "maxBandwidth", "maxFrameRate")
_NAMING_SETS = "{*}Preselection", "{*}Subset"


def trim_mpd(manifest: bytes, ceiling: Ceiling, live_ceiling: Ceiling) -> bytes | None:
    """None if nothing is to go. Raises `ValueError` if it is malformed.

    A live manifest is fetched again and again, and must list the same representations each time. So it has a
    ceiling of its own, which does not move with the load.
    """
    try:
        root = etree.fromstring(manifest.lstrip(), etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise ValueError(str(error)) from None
    if etree.QName(root).localname != "MPD":
        return None
    ceiling = live_ceiling if root.get("type") == "dynamic" else ceiling
    if not sum(_trim_period(period, ceiling) for period in root.iterchildren("{*}Period")):
        return None
    # A patch could name what has gone. Without this element, players fetch the whole manifest again.
    etree.strip_elements(root, "{*}PatchLocation", with_tail=False)
    return etree.tostring(root.getroottree(), encoding="utf-8", xml_declaration=True)


def _trim_period(period: Node, ceiling: Ceiling) -> int:
    """Returns how many representations went."""
    sets = list(period.iterchildren("{*}AdaptationSet"))
    # Where sets are named by other elements, each must stay.
    sets_stay = next(period.iterchildren(*_NAMING_SETS), None) is not None
    found = [
        (group, node, rendition)
        for position, group in enumerate(sets)
        for content in [position if sets_stay else _content_of(group)]
        for node in group.iterchildren("{*}Representation")
        if (rendition := _rendition(node, group, content))
    ]
    kept = suitable([rendition for _, _, rendition in found], ceiling)
    named = {
        name
        for node in period.iter("{*}Representation")
        for name in f"{node.get('dependencyId', '')} {node.get('associationId', '')}".split()
    }
    gone = [
        (group, node)
        for position, (group, node, _) in enumerate(found)
        if position not in kept and node.get("id") not in named
    ]
    for group, node in gone:
        group.remove(node)
        for name in _UPPER_BOUNDS:
            group.attrib.pop(name, "")
        if group.find("{*}Representation") is None:
            period.remove(group)
    if emptied := {group.get("id", "") for group in sets if group.getparent() is None}:
        _forget_sets(period, emptied)
    return len(gone)


def _content_of(group: Node) -> Hashable:
    """Ladders are often split over sets that differ only in size, codec or key."""
    descriptors = frozenset(
        (each.tag, each.get("schemeIdUri"), each.get("value"), each.text)
        for each in group.iterchildren(*_DESCRIPTORS)
    )
    return group.get("lang"), group.get("label"), descriptors


def _rendition(node: Node, group: Node, content: Hashable) -> Rendition | None:
    """None for subtitles and thumbnails, which all stay."""

    def said(name: str) -> str:
        return node.get(name) or group.get(name) or ""

    kind, codecs = said("contentType") or said("mimeType").partition("/")[0], codec_families(said("codecs"))
    if has_video(codecs):
        kind = "video"
    if kind not in ("video", "audio"):
        return None
    if kind == "audio":
        content = content, group  # Two sets of sound may be two commentaries, though nothing says so.
    pixels = int(said("width") or 0) * int(said("height") or 0)
    return Rendition((kind, content), codecs, int(said("bandwidth")), pixels, is_sound=kind == "audio")


def _forget_sets(period: Node, gone: set[str]) -> None:
    """Mends the descriptors that name sets which are no longer there."""
    for descriptor in list(period.iter("{*}SupplementalProperty", "{*}EssentialProperty")):
        scheme, owner = descriptor.get("schemeIdUri"), descriptor.getparent()
        if scheme not in (_SWITCHING, _TRICK_MODE) or owner is None:
            continue
        left = [name for name in descriptor.get("value", "").replace(",", " ").split() if name not in gone]
        if left:
            descriptor.set("value", ("," if scheme == _SWITCHING else " ").join(left))
        elif scheme == _SWITCHING:
            owner.remove(descriptor)
        elif owner.getparent() is period:
            period.remove(owner)
