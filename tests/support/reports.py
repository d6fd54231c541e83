"""Finished reports from model-written drafts, assembled as a run's are. The facts are made up."""

import re
from datetime import UTC, date, datetime

from footnoted.models.caveat import Caveat
from footnoted.models.draft import OPENING, Section
from footnoted.models.evidence import Document, Finding, Passage, Source
from footnoted.models.plan import Plan
from footnoted.models.report import Report, Status
from footnoted.models.state import RunState
from footnoted.models.verification import Claim, Judgement, Operand, Quote, Search, Working
from footnoted.render.result import assemble, evidence_ids
from footnoted.text.markdown import escape, mark
from tests.support.research import job_for

NOW = datetime(2026, 3, 14, 9, tzinfo=UTC)
HOSTILE = (
    '<script>alert(1)</script><img src=x onerror="alert(2)"> [a](javascript:alert(3)) '
    "</template></title>{{7*7}} }\\input{x} 50% $&#_ ^^5c "
    "\x00\x0b\x1b\ufffe\r\nER  - \r\nTY  - BOOK"
)


def passage(text, url, title, page=None, **about):
    domain = re.sub(r"^\w+:/*|/.*", "", url)
    source = Source(url=url, title=title, domain=domain, **about)
    snapshot = Document(source=source, text=text).snapshot
    return Passage(snapshot=snapshot, start=0, end=len(text), text=text, page=page, source=source)


def claim(text, pro=(), contra=(), reason="", *, says=None, working=(), **judged):
    """`text` cites as {0}; `pro` and `contra` are pairs of a passage's index and a quote.

    `says` is a cell's wording as a claim. `judged` are further fields of the verdict.
    """
    return text, pro, contra, reason, says, working, judged


def step(expression, value, result, *operands):
    """An operand is a figure and its origin, which for a source is a pair as in `claim`."""
    return expression, value, result, operands


def report_of(question, title, passages, sections, *, checked=True, caveats=(), found=None):
    """Each section is a heading, then plain text and `claim`s. The first is the opening.

    A heading may be a `claim` too. `found` are the passages of findings, by default all.
    """
    job = job_for(question, enable_verification=checked, report_mode=bool(title))
    found = passages if found is None else found
    plan = Plan(query_type="simple", title=title, report_structure=[], worker_count=1, subtasks=[])
    state = RunState(
        job=job,
        started=NOW,
        plan=plan,
        findings=[Finding(subtask_id="t1", text="", passage_ids=[p.id for p in found])],
        sections=[
            _section(f"s{n}" if n else OPENING, heading, parts, passages, checked)
            for n, (heading, *parts) in enumerate(sections)
        ],
        caveats=list(caveats),
    )
    times = {"created_at": NOW, "updated_at": NOW}
    running = Report(
        task_id=job.id, workflow_id=job.id, status=Status.RUNNING, query=question, **times
    )
    loaded = [p for p in passages if p.id in evidence_ids(state)]
    done = assemble(running, state, [(p.source, p.snapshot) for p in passages], loaded)
    return done.model_copy(update={"updated_at": NOW})


def _section(id, heading, parts, passages, checked):
    text, claims = _text(parts, passages)
    heading, stated = _text([heading], passages)
    if not checked:
        return Section(id=id, heading=heading, text=text)
    return Section(
        id=id, heading=heading, text=text, claims=claims, heading_claim=next(iter(stated), None)
    )


def _text(parts, passages):
    text, claims = "", []
    for part in parts:
        if isinstance(part, str):
            text += part
            continue
        words, start = part[0], len(text)
        text += re.sub(r"\{(\d)\}", lambda found: mark([passages[int(found[1])].id]), words)
        plain = re.sub(r" ?\{\d\}| ?\[@=.*?\]|\*\*", "", words).strip("|- ").replace(" |", ";")
        judged = judgement_of(part, passages)
        claims.append(Claim(start=start, end=len(text), text=part[4] or plain, judgement=judged))
    return text, claims


def judgement_of(part, passages):
    _, pro, contra, reason, _, working, judged = part

    def quote(pair):
        return Quote(passage_id=passages[pair[0]].id, text=pair[1])

    def operand(written, origin):
        if isinstance(origin, str):
            return Operand(written=written, origin=origin)
        return Operand(written=written, origin="source", quote=quote(origin))

    verdict = "supported" if pro else "contradicted" if contra else "unconfirmed"
    judged = {"verdict": verdict} | judged
    return Judgement(
        confidence=0.93 if judged["verdict"] == "supported" else 0.1,
        judge="llm",
        supporting=list(map(quote, pro)),
        conflicting=list(map(quote, contra)),
        reason=reason,
        working=[
            Working(expression=e, value=v, result=r, operands=[operand(*o) for o in operands])
            for e, v, r, operands in working
        ],
        **judged,
    )


def english(**options):
    cost = "The levelised cost at Orrin Sound was 178 euros per megawatt-hour in 2024."
    fall = "Costs should fall to 110 euros by 2035 if 1 gigawatt is built."
    size = "It has twelve seabed turbines with a combined capacity of 18 megawatts."
    wind = "Offshore wind cleared at 62 euros per megawatt-hour."
    rival = "Counting the grid connection, Orrin Sound's power cost 214 euros per megawatt-hour."
    passages = [
        passage(
            f"We examined four years of the operator's accounts. {cost} Maintenance at sea made "
            f"up two fifths of that, since vessels can work only at slack water. {fall}",
            "https://journal.example/tidal-costs.pdf",
            "The cost of tidal stream energy: evidence from four years of operation",
            page=7,
            authors=["Ines Kallberg", "Tomás Ó Briain"],
            venue="Marine Energy Review",
            doi="10.5555/mer.2025.014",
            published=date(2025, 2, 11),
            credibility=0.9,
        ),
        passage(
            f"The array began supplying the grid in March 2021. {size} {wind}",
            "https://energy.example/orrin?view=full&year=2025",
            "Orrin Sound tidal array: annual report",
            published=date(2025, 6, 30),
            credibility=0.85,
        ),
        passage(
            f"The official figure leaves out the cable. {rival}",
            "https://blog.example/real-cost",
            "What tidal power really costs",
            credibility=0.4,
        ),
        passage("Seals avoid turning rotors.", "https://sea.example/a", "Seals", form="excerpt"),
    ]
    opening = [
        claim(
            "**Tidal power cost 178 euros per megawatt-hour** at Orrin Sound in 2024 {0}.",
            [(0, cost)],
            [(2, rival)],
        ),
        " ",
        claim("Offshore wind cost 62 euros, about a third as much {1}.", [(1, wind)]),
        " ",
        claim(
            "The gap should narrow: 110 euros is expected by 2035, if a gigawatt is built {0}.",
            [(0, fall)],
        ),
    ]
    table = [
        "| Source of power | Year | Euros per MWh |\n|---|---|---:|\n",
        claim("| Tidal stream | 2024 | 178 {0} |", [(0, cost)]),
        "\n",
        claim("| Offshore wind | 2024 | 62 {1} |", [(1, wind)]),
        "\n",
        claim(
            "| Tidal barrage | 2024 | 95 {1} |", reason="The source gives no cost for a barrage."
        ),
    ]
    drivers = [
        "Two things keep the price up.\n\n",
        claim("1. The array is small, at 18 megawatts {1}.", [(1, size)]),
        "\n2. ",
        claim(
            "Maintenance is only a tenth of the cost {0}.",
            contra=[(0, "Maintenance at sea made up two fifths of that")],
        ),
        "\n   - Vessels wait for `slack water`, as their note \\[2\\] says.\n\n### Outlook\n\n",
        claim("Insurers have halved their premiums since 2022 {0}{1}."),
    ]
    sections = [("", *opening), ("How it compares", *table), ("What drives the cost", *drivers)]
    question, title = (
        "What does tidal power cost, and will it get cheaper?",
        "The price of tidal power",
    )
    caveats = [Caveat(text="A search failed.", kind="search_failed")]
    return report_of(question, title, passages, sections, caveats=caveats, **options)


def chinese(**options):
    cost, size = (
        "2024 年青屿潮汐电站的度电成本为 1.38 元。",
        "电站共有 6 台机组，总装机容量 4.1 兆瓦。",
    )
    rival, upkeep = "若计入并网费用，度电成本高达 1.9 元。", "海上运维约占总成本的四成。"
    passages = [
        passage(
            f"本文分析了电站四年的运行数据。{cost}{upkeep}原因在于船只只能在平潮期作业。",
            "https://journal.example/潮汐.pdf",
            "潮汐能发电成本分析：基于四年运行数据",
            page=12,
            authors=["林海", "周明远"],
            venue="海洋能源学报",
            published=date(2025, 2, 11),
            credibility=0.9,
        ),
        passage(f"青屿电站于 2021 年并网。{size}", "https://energy.example/q", "青屿电站年度报告"),
        passage(
            f"官方数字未含海缆。{rival}",
            "https://blog.example/q",
            "潮汐电到底多贵",
            credibility=0.4,
        ),
    ]
    opening = [
        claim("**结论：**青屿电站 2024 年的度电成本为 1.38 元{0}。", [(0, cost)], [(2, rival)]),
        claim("电站规模较小，6 台机组合计仅 4.1 兆瓦，难以摊薄固定成本{1}。", [(1, size)]),
        claim(
            "海上运维只占总成本的一成{0}。", contra=[(0, upkeep)], reason="来源给出的比例是四成。"
        ),
    ]
    table = [
        "| 类型 | 年份 | 度电成本（元） |\n|---|---|---:|\n",
        claim("| 潮汐能 | 2024 | 1.38{0} |", [(0, cost)]),
        "\n",
        claim("| 海上风电 | 2024 | 0.33{1} |"),
        "\n\n- ",
        claim("运维是最大的一项开支，约占四成{0}。", [(0, upkeep)]),
    ]
    sections = [("", *opening), ("与其他电源的比较", *table)]
    return report_of(
        "潮汐发电的成本是多少？", "潮汐发电的成本与前景", passages, sections, **options
    )


def every_kind(*more, **options):
    """A report with each kind of sentence, judged cells and headings, and a replaced source."""
    keeps, kept = "Snapshots are kept for 6 weeks.", "Snapshots are kept for 4 weeks."
    cold, warm = "| Cold | 4 | 12 hours |", "| Warm | 11 | 5 minutes |"
    warning = "Do not turn on compaction while a restore is running."
    passages = [
        passage(
            f"One snapshot is taken each week. {keeps} {warning}",
            "https://docs.example/3/backups",
            "Larch backup guide",
            version="3.2",
            status="Current",
            published=date(2025, 9, 1),
        ),
        passage(
            kept,
            "https://docs.example/2/backups",
            "Larch backup guide (old)",
            version="2.0",
            status="Superseded by 3.2",
        ),
        passage(
            f"| Tier | Euros per TB | Restore |\n|---|---|---|\n{cold}\n{warm}",
            "https://docs.example/prices",
            "Larch prices",
        ),
        passage("Each region adds a fee of 30 euros.", "https://docs.example/fees", "Larch fees"),
    ]
    stands = {"verdict": "supported"}
    size = step("35 TB * 6", 210, "210 TB", ("35 TB", "question"), ("6", (0, keeps)))
    fee = ("30", (3, passages[3].text))
    cost = step("210 * 4 + 30", 870, "870 euros", ("210", "report"), ("4", (2, cold)), fee)
    opening = [
        claim("Larch keeps snapshots for six weeks", [(0, keeps)]),
        claim(
            "**Use the cold tier.**",
            [(2, cold)],
            reason="It follows from the prices.",
            kind="judgement",
        ),
        " ",
        claim("Snapshots are kept for 6 weeks {0}.", [(0, keeps)], [(1, kept)], supersedes=True),
        " ",
        claim(
            "Your cluster needs 210 TB [@=35 TB * 6]{0}.",
            kind="calculation",
            working=[size],
            **stands,
        ),
        " ",
        claim(
            "That costs 870 euros a month [@=210 * 4 + 30].",
            kind="calculation",
            working=[cost],
            **stands,
        ),
        " ",
        claim("A snapshot is a copy of the data at one moment.", kind="background", **stands),
        " ",
        claim(
            "I did not find a price for restoring.",
            kind="absence",
            search=Search(words="restore price fee", sources=4),
            **stands,
        ),
    ]
    tiers = [
        claim("Cold storage is 90% cheaper", reason="The prices give 64%."),
        "| Tier | Euros per TB | Restore time |\n|---|---:|---|\n| Cold | ",
        claim("4", [(2, cold)], says="Cold — Euros per TB: 4"),
        " | ",
        claim("12 hours {2}", [(2, cold)], says="Cold — Restore time: 12 hours"),
        " |\n| Warm | ",
        claim("17", contra=[(2, warm)], says="Warm — Euros per TB: 17"),
        " | ",
        claim("5 minutes {2}", [(2, warm)], says="Warm — Restore time: 5 minutes"),
        ' |\n\n### Setting it up\n\n```toml\n[backup]\ntier = "cold"  # **not:**warm\n```\n\n',
        claim(
            "Leave compaction on at all times.",
            [(0, keeps)],
            [(0, warning)],
            "The guide warns against this during a restore.",
            kind="judgement",
            verdict="contradicted",
        ),
    ]
    question = "How should we back up our 35 TB cluster?"
    return report_of(question, "Backups", passages, [opening, tiers, *more], found=[], **options)


def long_sections(words="The tide turns the rotor twice a day, and the crew waits for it. "):
    """Sections that make a report long, with subheadings, code and a wide table."""
    head = "| Tier | Region | Euros per TB | Restore time | Replicas | Encrypted | Suits | Limit |"
    row = (
        "| Cold | Northern Europe | 4 | 12 hours | 3 | Yes | Archives that are seldom read, and "
        "that the law requires you to keep | `max_snapshot_bytes` |"
    )
    code = f"```sh\nlarch restore --from cold {'--with-a-long-option ' * 6}\n\tdone\n```"
    text = "\n\n".join([words * 8] * 7)
    return [
        ("Choosing a tier", f"{head}\n{'|---' * 8}|\n{row}\n{row}\n\n{code}\n\n{text}"),
        ("Restoring with `larch`", f"### From cold\n\n{text}\n\n### From warm\n\n{text}"),
    ]


def hostile(**options):
    """Markup in every field that comes from a user, a page or a model."""
    about = {"authors": [HOSTILE], "venue": HOSTILE, "doi": HOSTILE}
    passages = [
        passage(f"Before. {HOSTILE} After.", "javascript:alert(4)", HOSTILE, **about),
        passage(f"{HOSTILE}.", 'https://a.example/"><img src=x>}\\input{x}', f"B {HOSTILE}"),
    ]
    reply = HOSTILE.splitlines()[0] + " ![i](https://a.example/i.png) <https://a.example>"
    parts = [
        claim(f"Said {reply} {{0}}.", [(0, HOSTILE)], [(1, HOSTILE)], HOSTILE),
        "\n\n",
        claim(f"Also {escape(HOSTILE)} {{1}}.", contra=[(1, HOSTILE)], reason=HOSTILE),
    ]
    return report_of(
        f"Why {HOSTILE}", HOSTILE, passages, [("", *parts), (HOSTILE, "Text.")], **options
    )
