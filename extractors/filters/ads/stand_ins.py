"""Small scripts that answer for blocked trackers, since pages wait for them. None sends anything anywhere.

A tracker's host is refused before any request names a file, so a page carries the stand-ins that it may need,
and runs each when the real script fails to load. A request that does reach the proxy gets the same code.
"""

import re
from dataclasses import dataclass

from turbohtml import Element, Text

from extractors.csp import inline_attributes
from extractors.dom.page import Page
from extractors.filters.scripted import runs_scripts

_HELPERS = (
    "let w=window,n=_=>{},c=f=>{typeof f=='function'&&setTimeout(f)},"
    # Handles what a queue holds, and all that is pushed to it later.
    "q=(k,h)=>{let a=w[k]=w[k]||[],p=a.push;[].forEach.call(a,h);"
    "a.push=(...v)=>(v.forEach(h),p.apply(a,v))},"
    # An object that has every method. Each calls the functions that it is given, and returns such an object.
    "o=(t={})=>new Proxy(t,{get:(t,k)=>k in t||k=='then'||k.big==null?t[k]:(...a)=>(a.forEach(c),o())});"
)
_SHOW_PAGE = "w.dataLayer?.hide?.end?.();"
_UNIVERSAL_ANALYTICS = (
    "let k=w.GoogleAnalyticsObject||'ga',t=o({get:n}),old=w[k]?.q||[],"
    "g=w[k]=(...a)=>a.forEach((v,i)=>c(i?a[i-1]=='hitCallback'?v:v?.hitCallback:v?.call&&(_=>v(t))));"
    "g.create=g.getByName=_=>t;g.getAll=_=>[t];g.remove=n;g.loaded=!0;old.forEach(a=>g(...a));"
)


@dataclass(frozen=True, slots=True)
class StandIn:
    address: str
    """A pattern for the tracker's address, valid both here and in JavaScript."""
    mentions: tuple[str, ...]
    """The scripts of a page that loads it say one of these."""
    code: str


STAND_INS = (
    StandIn(r"/analytics\.js", ("UA-", "analytics.js"), _UNIVERSAL_ANALYTICS + _SHOW_PAGE),
    StandIn(
        r"/(ga|dc)\.js",
        ("_gaq", "/ga.js"),
        "let t=o({_getLinkerUrl:u=>u});"
        "w._gat=o({_getTracker:_=>t,_createTracker:_=>t,_getTrackerByName:_=>t});"
        "q('_gaq',v=>v[0]=='_link'?location.assign(v[1]):c(v[1]=='hitCallback'?v[2]:v))",
    ),
    StandIn(
        r"/(gtm|optimize)\.js|/gtag/js",
        ("dataLayer", "GTM-", "gtag", "gtm.js"),
        # The real script runs each callback once, however many containers a page has.
        "let k=/[?&]l=(\\w+)/.exec(u)?.[1]||'dataLayer',m=w.google_tag_manager=w.google_tag_manager||{};"
        "m[k]||q(k,v=>c(v?.eventCallback||v?.[2]?.event_callback||v?.[0]=='get'&&v[3]));"
        "m[k]=o({get:n});w[k].hide?.end?.()",
    ),
    StandIn(
        r"/(matomo|piwik)\.js",
        ("_paq", "matomo.js", "piwik.js"),
        "let t=o();w.Matomo=w.Piwik=o();q('_paq',v=>[].forEach.call(v,f=>c(f?.call&&f.bind(t))))",
    ),
    StandIn(
        r"/analytics\.min\.js",
        ("analytics.min.js", "analytics.load("),
        "let old=w.analytics,a=w.analytics=o({initialized:!0,on:n,trackLink:n,trackForm:n});"
        "[].forEach.call(old||[],v=>a[v[0]]?.(...v.slice(1)))",
    ),
    StandIn(
        r"/mixpanel[^/]*\.js",
        ("mixpanel",),
        "let old=w.mixpanel,a=w.mixpanel=o({__loaded:!0,people:o(),init:(k,s)=>c(_=>s?.loaded?.(a))});"
        "old?._i?.forEach(v=>a.init(...v));[].forEach.call(old||[],v=>v.forEach(c))",
    ),
    StandIn(
        r"/plausible[^/]*\.js|plausible\.io/js/",
        ("plausible",),
        "let old=w.plausible?.q||[],p=w.plausible=(e,s)=>c(s?.callback);old.forEach(a=>p(...a))",
    ),
    StandIn(
        r"/metrika/(tag|watch)\.js",
        ("metrika",),
        "let old=w.ym?.a||[],y=w.ym=(...a)=>a.forEach(v=>c(v?.callback||v));old.forEach(a=>y(...a));"
        "w.Ya=w.Ya||{};w.Ya.Metrika=w.Ya.Metrika2=function(s){return w['yaCounter'+(s?.id||s)]=o()};"
        "q('yandex_metrika_callbacks',c);q('yandex_metrika_callbacks2',c)",
    ),
    StandIn(
        r"/(launch-|satelliteLib-)[^/]*\.js",
        ("_satellite", "/launch-", "satelliteLib"),
        "w._satellite=o({getVar:n});"
        "for(let i of['alloy-prehiding','at-body-style'])document.getElementById(i)?.remove()",
    ),
)
_ADDRESSES = [(re.compile(each.address), each) for each in STAND_INS]


def stand_in_for(url: str) -> StandIn | None:
    return next((each for address, each in _ADDRESSES if address.search(url)), None)


def as_script(stand_in: StandIn) -> str:
    """What is sent in place of the tracker's own file."""
    return f"(u=>{{{_HELPERS}{{{stand_in.code}}}}})(document.currentScript?.src)"


def add_stand_ins(page: Page) -> None:
    """The script comes first in the head, and takes itself out again before any of the page's own runs."""
    attributes = inline_attributes("script", page.policies)
    if attributes is None or not runs_scripts(page):
        return
    said = "\n".join(script.attr("src") or script.text for script in page.tree.select("script"))
    tries = "".join(
        f"if(/{each.address.replace('/', r'\/')}/.test(u)){{{each.code}}}else "
        for each in STAND_INS
        if any(mention in said for mention in each.mentions)
    )
    if tries:
        code = (
            f"addEventListener('error',e=>{{let s=e.target,u=s.tagName=='SCRIPT'&&s.src;"
            f"{_HELPERS}{tries}return;"
            "e.stopImmediatePropagation();s.dispatchEvent(new Event('load'))},!0);"
            "document.currentScript.remove()"
        )
        page.head.insert(0, Element("script", attributes, [Text(code)]))
