"""Recognise a page that stands in front of the one that was asked for: a challenge or a refresh."""

import re

from lxml import etree
from w3lib.encoding import html_to_unicode

from footnoted.documents.content import NotServed

_LARGEST_BYTES = 1_000_000  # a larger page is neither, and is not parsed twice
# A page with more visible characters than this has something of its own to say.
_SHORT = 2500
# An article may share a challenge's title, so a title counts only on a page with next to no text.
_BARE = 500
_TITLE = re.compile(
    r"client challenge|just a moment|one moment,? please|attention required! \| cloudflare"
    r"|making sure you.re not a bot|checking your browser(?: - recaptcha| before accessing .*)?"
    r"|ddos-guard|vercel security checkpoint|pardon our interruption|robot challenge screen"
    r"|(?:human|bot) verification|are you a (?:robot|human)|verify(?:ing)? you are (?:a )?human"
    r"|access to this page has been denied|radware (?:bot manager )?captcha(?: page)?"
    r"|请稍候|安全验证|百度安全验证|人机验证"
)
# These are parts of the challenge pages themselves. The scripts that the same makers add to
# ordinary pages are left out on purpose.
_PARTS = (
    "//@id | //script/@src | //link/@href | //iframe/@src | //base/@href"
    " | //meta[@http-equiv]/@content"
)
_PART = re.compile(
    r"^anubis_(?:challenge|version)$|/\.within\.website/x/cmd/anubis/"  # Anubis
    r"|/_fs-ch-\w+/assets/styles\.css"  # Fastly
    r"|^challenge-error-text$|^cf-challenge-running$|/challenge-platform/.*/chl_page/"  # Cloudflare
    r"|^px-captcha$|captcha-delivery\.com/"  # HUMAN and DataDome
    r"|^sec-if-cpt-container$|[?&]bm-verify="  # Akamai
    r"|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)"  # Imperva
    r"|/recaptcha/challengepage|/\.well-known/sgcaptcha/"  # Google and SiteGround
)
_SCRIPT = re.compile(r"window\.(?:_cf_chl_opt|gokuProps)\s*=\s*\{")  # Cloudflare and AWS
_SCRIPTS = "//script[not(contains(@type, 'json'))]/text()"
_VISIBLE = "//body//text()[not(ancestor::script or ancestor::style or ancestor::template)]"
_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(.+)", re.I | re.S)
_LONGEST_REFRESH = 30  # seconds; a slower one reloads a page or ends a login


class Challenge(NotServed):
    def __init__(self) -> None:
        super().__init__("the site answered with a check for robots, not with the page")


def refresh_target(data: bytes, content_type: str) -> str | None:
    """Return the address to which a page sends its reader on. Raises `Challenge`."""
    page = _parsed(data, content_type.lower())
    if page is None:
        return None
    length = len(" ".join("".join(page.xpath(_VISIBLE)).split()))
    # This comes first because some challenges are passed by following a refresh.
    if length < _SHORT and _is_challenge(page, length):
        raise Challenge
    for meta in page.iter("meta"):
        refresh = _REFRESH.match(meta.get("content", ""))
        if not refresh or meta.get("http-equiv", "").lower() != "refresh":
            continue
        # A full page is left only if a browser would never show it.
        unseen = int(refresh[1]) <= 1 and not meta.xpath("ancestor::noscript")
        if unseen or (length < _SHORT and int(refresh[1]) <= _LONGEST_REFRESH):
            return refresh[2].strip().strip("\"';")
    return None


def _parsed(data: bytes, content_type: str) -> "etree._Element | None":
    begins_as_html = re.match(rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|meta)", data)
    if len(data) > _LARGEST_BYTES or not ("html" in content_type or begins_as_html):
        return None
    _, text = html_to_unicode(content_type, data)
    return etree.HTML(text.encode(errors="replace"), etree.HTMLParser(encoding="utf-8"))


def _is_challenge(page: "etree._Element", length: int) -> bool:
    title = " ".join((page.findtext(".//title") or "").lower().split()).rstrip(".…!? ")
    return (
        (length < _BARE and bool(_TITLE.fullmatch(title)))
        or any(_PART.search(part[:500]) for part in page.xpath(_PARTS))
        or any(_SCRIPT.search(script) for script in page.xpath(_SCRIPTS))
    )
