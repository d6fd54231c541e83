import asyncio
import json


def test_a_file_is_shown_with_its_pages(cli, pdf, tmp_path):
    (path := tmp_path / "a paper").write_bytes(pdf(["One."], ["Two."], Title="Tides"))
    shown = cli("read", path.as_uri()).stdout
    assert shown == "Title: Tides\nCredibility: 0.8\n\n[Page 1]\n\nOne.\n\n[Page 2]\n\nTwo.\n"


async def test_a_page_is_shown_as_json_only_if_its_address_is_allowed(cli, site):
    url = site.page(
        "/a", "潮汐很规律。", '<title>Tides</title><meta name="citation_doi" content="10.1234/a">'
    )
    refused = await asyncio.to_thread(cli, "read", url)
    assert (refused.returncode, refused.stdout, site.requests) == (1, "", [])
    assert "FOOTNOTED_ALLOWED_PRIVATE_HOSTS" in refused.stderr
    allowed = {"FOOTNOTED_ALLOWED_PRIVATE_HOSTS": site.url}
    page = json.loads((await asyncio.to_thread(cli, "read", url, "--json", env=allowed)).stdout)
    fields = [page[name] for name in ("title", "text", "doi", "published")]
    assert fields == ["Tides", "潮汐很规律。", "10.1234/a", None]


def test_a_missing_file_is_bad_usage(cli):
    done = cli("read", "nowhere.pdf")
    assert (done.returncode, "There is no file nowhere.pdf" in done.stderr) == (2, True)
