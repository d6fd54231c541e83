"""A reader of a Chinese report meets no English of ours, and no percent-encoded name."""

import ast
import io
import json
import re
import sys
from pathlib import Path
from string import Formatter
from zipfile import ZipFile

import pytest
from lxml import etree, html

import footnoted
from footnoted.cli.output import Output
from footnoted.documents.pdf.reader import name_pages
from footnoted.evidence.unread import not_read, partly_read
from footnoted.models.caveat import Caveat
from footnoted.models.evidence import Skipped, Source, Unread
from footnoted.render.export import export
from footnoted.render.html import fragment
from footnoted.render.markdown import caveat_notices
from footnoted.render.messages import verdict_reason, why_unread
from footnoted.render.notebook import bundle
from footnoted.text.reasons import wordings
from tests.support.pdfs import make_pdf, picture
from tests.support.reports import claim, passage, report_of
from tests.support.research import research, step_is

ANNUAL = "青屿潮汐电站于 2021 年并网发电。电站共有 6 台机组，总装机容量 4.1 兆瓦。"
# These are names, which Chinese writes in Latin letters too.
NAMES = re.compile(r"footnoted|task-[\w-]+|file:///[!-$&-~]*|https?://[!-~]+|\.(?:md|pdf|png)|ocr")
CARRIERS = ("Unreadable", "NotServed", "Unread", "Skipped")


def english_in(text):
    return re.findall(r"[A-Za-z][a-z]{2,}|%[\dA-F]{2}", NAMES.sub("", text))


def readings(report):
    """The text that each way of reading the report shows."""
    word = ZipFile(io.BytesIO(export(report, "docx").content))
    parts = (word.read(name) for name in word.namelist() if re.search("(ment|ments).xml$", name))
    return {
        "view": " ".join(html.fromstring(fragment(report)).itertext()),
        "word": " ".join(text for part in parts for text in etree.fromstring(part).itertext()),
        "notebook": " ".join(html.fromstring(bundle(report)["text/html"]).itertext()),
        "plain": bundle(report)["text/plain"],
    }


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "资料 库"
    (root / "年度").mkdir(parents=True)
    (root / "年度" / "青屿 电站(2024).md").write_text(f"# 年度报告\n\n{ANNUAL}", encoding="utf-8")
    (root / "空白.md").touch()
    (root / "损坏 (旧).pdf").write_bytes(b"%PDF-1.4 cut off")
    (root / "扫描件.pdf").write_bytes(make_pdf([picture()]))
    (root / "潮汐电站.png").write_bytes(b"\x89PNG\r\n")
    return root


async def test_a_run_over_chinese_files(keyless_worker, folder):
    report = await research("青屿潮汐电站有几台机组？", docs=folder, enable_verification=True)
    for name, text in readings(report).items():
        assert english_in(text) == [], name
        assert "损坏 (旧).pdf（PDF 已损坏）" in text
        assert "资料 库/年度/青屿 电站(2024).md" in text
    assert (folder / "年度").as_uri() in report.result.split("## Sources")[1]
    assert f"Skipped {(folder / '空白.md').as_uri()}: it is empty" in report.metadata.warnings


def test_an_audit_with_dead_links(worker, world, cli, folder):
    link = "[年报](<年度/青屿 电站(2024).md>)"
    (folder / "报告.md").write_text(
        f"青屿潮汐电站共有 8 台机组，见{link}。电站获得了国际大奖，见[新闻](<没有 的.md>)。"
        f"电站深受当地居民欢迎，见[网页]({world.page_url('gone')})。\n\n```\n未闭合\n",
        encoding="utf-8",
    )
    result = json.loads(cli("audit", folder / "报告.md", "--json").stdout)
    body = result["result"].split("## Sources")[0]
    assert english_in(body) == []
    assert body.startswith("# 核查：报告.md")
    assert "资料 库/没有 的.md：文件或文件夹不存在" in body
    assert "：网站返回 HTTP 404" in body
    assert "HTTP 404" in [link["reason"] for link in result["metadata"]["skipped"]]
    asked = [request.prompt for request in world.requests if step_is("judge")(request)]
    assert asked
    assert all("one sentence in Chinese that says what is wrong" in prompt for prompt in asked)


def test_a_terminal_lists_sources_in_chinese_and_a_pipe_in_the_fixed_form(capsys, monkeypatch):
    source = passage(ANNUAL, "file:///%E8%B5%84%E6%96%99/%E5%B9%B4%20%E6%8A%A5.md", "年报")
    report = report_of("有几台机组？", "", [source], [("", claim("6 台{0}。", [(0, ANNUAL)]))])
    Output(False, None).deliver(report)
    assert capsys.readouterr().out == report.result
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    Output(False, None).deliver(report)
    shown = capsys.readouterr().out
    assert "[1] 年报 (file:///资料/年 报.md) · 本地文件" in shown
    assert english_in(shown) == []


def test_a_stored_english_reason_is_shown_in_chinese():
    reason = "Rewritten after it failed a first check. The source has 6, not 8."
    wrong = claim("共有 8 台机组{0}。", contra=[(0, ANNUAL)], reason=reason)
    source = passage(ANNUAL, "file:///年报.md", "年报")
    report = report_of("有几台机组？", "", [source], [("", wrong)])
    for name in ("view", "word"):
        assert "初次核查未通过，已改写。来源中是6，而不是8。" in readings(report)[name]


@pytest.mark.parametrize("name", wordings())
def test_every_reason_is_recognised_in_either_language(name):
    said = wordings()[name]
    blanks = [blank for _, blank, _, _ in Formatter().parse(said["en"]) if blank]
    values = {blank: f"{at},5 * (2 {{MW}})" for at, blank in enumerate(blanks)} | {"share": 0.8}
    english, chinese = said["en"].format(**values), said["zh"].format(**values)
    assert verdict_reason(english, "zh") == verdict_reason(chinese, "zh") == chinese
    assert verdict_reason(chinese, "fr") == verdict_reason(english, "en") == english


def test_a_models_own_reason_is_left_as_it_is():
    assert verdict_reason("The table gives 20, not 12.", "zh") == "The table gives 20, not 12."


@pytest.mark.parametrize(
    ("part", "reason", "shown"),
    [
        (
            name_pages([2, 3, 7, 8, 9]),
            "scanned, with no text to read; the `ocr` extra reads such pages",
            "第 2、3、7–9 页：是扫描件，没有可读的文字；安装可选组件 ocr 后可读取此类页面",
        ),
        (
            "2 formulas (sheet 成本, sheet page 2)",
            "no result is stored in the file; opening it and saving it would add one",
            "2 个公式（工作表“成本”、工作表“page 2”）：文件中没有保存计算结果；"
            "打开后重新保存即可补上",
        ),
        (
            "2 columns of sheet 成本 (B, C)",
            "they are hidden",
            "工作表“成本”中的 2 列（B, C）：已隐藏",
        ),
        ("page 2 of Terms of use.pdf", "it is empty", "Terms of use.pdf 中的第 2 页：内容为空"),
        ("the attachment 图.dwg", "a plug-in's words", "附件 图.dwg：a plug-in's words"),
    ],
)
def test_a_part_that_was_not_read(part, reason, shown):
    source = Source(
        url="file:///a", file_name="表 (1).x", unread=[Unread(part=part, reason=reason)]
    )
    caveats = [partly_read(source)]
    assert f"：表 (1).x（{shown}）。" in caveat_notices(caveats, "zh")["unread"]
    assert caveats[0].subject in caveat_notices(caveats, "fr")["unread"]


def test_notices_name_steps_and_addresses_readably():
    url = "https://example.org/%E6%BD%AE%E6%B1%90"
    caveats = [
        not_read(url, Skipped(url=url, reason="could not connect")),
        Caveat(text="", kind="cut", subject="take_stock"),
    ]
    said = caveat_notices(caveats, "zh")
    assert "https://example.org/潮汐（无法连接）" in said["unread"]
    assert said["cut"] == "以下部分的文字被截断：汇总发现。"


def worded_reasons():
    """Each reason that the library gives as plain words or with numbers, and where it does."""
    for file in Path(footnoted.__file__).parent.rglob("*.py"):
        code = file.read_text(encoding="utf-8")
        for call in ast.walk(ast.parse(code)) if any(f"{c}(" in code for c in CARRIERS) else ():
            name = getattr(getattr(call, "func", None), "id", "")
            if name in CARRIERS:
                for said in [*call.args, *(k.value for k in call.keywords if k.arg == "reason")]:
                    if text := _with_numbers(said):
                        yield text, file.name


def _with_numbers(node):
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.JoinedStr):
        blanks = [one for one in node.values if isinstance(one, ast.FormattedValue)]
        if all(one.format_spec or ast.unparse(one.value).isupper() for one in blanks):
            return "".join("12" if one in blanks else one.value for one in node.values)
    return None


def test_every_reason_for_not_reading_has_its_chinese():
    """If this fails, add the new reason to footnoted/render/messages.yaml."""
    reasons = list(worded_reasons())
    assert len(reasons) > 40
    assert [(text, file) for text, file in reasons if why_unread(text, "zh") == text] == []
