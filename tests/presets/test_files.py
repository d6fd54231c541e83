"""A user's own preset: what it gives a job, and what is said of a mistake in it."""

import os
import random

import pytest

from footnoted.errors import UsageError
from footnoted.jobs.options import request_from
from footnoted.jobs.preset_files import BUILT_IN, BrokenPreset
from footnoted.jobs.preset_list import list_presets
from footnoted.jobs.presets import resolve
from footnoted.models.request import Job
from footnoted.settings import Settings
from tests.presets.conftest import BOARD

CHINESE = (
    "instructions: 读者是公司的董事会成员，请先给出结论，再说明理由。\nsections: [摘要, 风险]\n"
)
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def job(strategy="mine", profile=None, **options):
    request = request_from("What does tidal power cost?", {"strategy": strategy, **options})
    return resolve(request, Settings(), id="id", key="key", profile=profile)


def test_a_preset_gives_a_brief_that_the_question_may_still_beat(save):
    save("mine.yaml")
    made = job()

    assert made.standing_instructions == "The reader is the Board.\nGive costs in EUR."
    assert (made.brief.sections, made.brief.words, made.words) == (["Summary", "Risks"], 600, 600)
    assert (made.explicit, made.instructions, made.report_mode) == ([], "", True)
    assert (made.research_strategy, made.enable_verification) == ("mine", False)
    assert Job.model_validate_json(made.model_dump_json()) == made


@pytest.mark.parametrize("base", BUILT_IN)
def test_a_preset_that_changes_nothing_is_the_one_that_it_extends(save, base):
    save("mine.yaml", f"extends: {base.upper()}\nwords:\nstyle: null")
    assert job().model_copy(update={"research_strategy": base, "preset": None}) == job(base)


def test_numbers_are_laid_over_the_built_in_presets(save):
    save("mine.yaml", "extends: deep\nmin_iterations: 9\npipeline: {reading_turns: 2}")
    made = job()

    assert (made.min_iterations, made.max_iterations, made.max_subtasks) == (9, 9, 8)
    assert (made.pipeline.reading_turns, made.pipeline.reading_tokens) == (2, 16_000)


def test_a_style_scales_the_length_unless_that_is_given(save):
    save("mine.yaml", "style: brief")
    assert job().words == job("standard", style="brief").words == 700
    save("mine.yaml", "style: brief\nreport_words: 900")
    assert job().words == 900


def test_a_length_does_not_give_sections_to_a_preset_that_wants_none(save):
    save("mine.yaml", "report_mode: no\nwords: 900")
    assert (job().report_mode, job().words) == (False, 900)
    assert job(report_mode=True).report_mode
    assert job(sections=["Costs"]).report_mode


def test_options_beat_the_profile_which_beats_the_preset(save):
    save("mine.yaml", f"{BOARD}style: academic\nlanguage: Chinese")
    profile = {"style": "brief", "language": "fr", "instructions": "I am a Vet."}

    assert (job().style, job().language) == ("academic", "zh")
    preferred = job(None, profile | {"research_strategy": "mine"})
    assert (preferred.style, preferred.language) == ("brief", "fr")
    assert preferred.standing_instructions.endswith("in EUR.\n\nI am a Vet.")
    asked = job(profile=profile, words=2000, sections=["Costs"], instructions="")
    assert (asked.brief.words, asked.brief.sections) == (2000, ["Costs"])
    assert asked.standing_instructions == ""
    assert job(sections=[]).brief.sections == job(report_mode=False).brief.sections == []


def test_domains_combine_with_the_profiles_and_the_requests(save):
    lists = "preferred_domains: a.org\nexcluded_domains: [b.org, c.org]\nonly_domains: ['*.org']"
    save("mine.yaml", lists)

    def domains(**given):
        scope = job(**given).scope
        return scope.preferred_domains, scope.excluded_domains, scope.only_domains

    assert domains() == (["a.org"], ["b.org", "c.org"], ["org"])
    profile = {"preferred_domains": ["b.org"], "excluded_domains": ["d.org"]}
    assert domains(profile=profile) == (["b.org"], ["d.org", "c.org"], ["org"])
    assert domains(only_domains="e.org", excluded_domains=[]) == (["a.org"], [], ["e.org"])


def test_an_exclusion_narrows_a_presets_sites_but_never_opens_the_web(save):
    save("mine.yaml", "only_domains: [a.org, b.org]")
    profile = {"excluded_domains": ["a.org"]}
    assert job(profile=profile).scope.only_domains == ["b.org"]
    with pytest.raises(UsageError, match="the preset allows only"):
        job(profile=profile, excluded_domains="b.org")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize(
    ("file", "name"), [("Board Memo.YML", " board MEMO"), ("周报.yaml", "周报")]
)
def test_a_file_as_people_save_it(save, encoding, file, name):
    save(file, CHINESE.replace("\n", "\r\n").encode(encoding))
    made = job(name)
    assert made.standing_instructions == "读者是公司的董事会成员，请先给出结论，再说明理由。"
    assert made.brief.sections == ["摘要", "风险"]


def test_text_stays_text_though_yaml_would_take_it_for_something_else(save):
    save("mine.yaml", "language: no\nsections: [2024, Yes, 1.10, 2024-13-45, '## Costs']")
    assert job().language == "no"
    assert job().brief.sections == ["2024", "Yes", "1.10", "2024-13-45", "Costs"]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("", "it is empty"),
        ("- words", "it has no keys"),
        ("sectons: [A]", "'sectons' is not a key.*Did you mean sections"),
        ("docs: /etc", "'docs' is not a key.*Use description"),
        ("words: 100\nwords: 200", "line 2: 'words' is given twice"),
        ("words: 5", "words: .*20"),
        ("words: many", "words: .*integer"),
        ("max_subtasks: 1000", "max_subtasks: .*20"),
        ("quality_threshold: nan", "quality_threshold: "),
        ("pipeline: {reading_turns: 99}", r"pipeline\.reading_turns: .*5"),
        ("pipeline: {shares: {plan: 9}}", "pipeline: 'shares' is not a key"),
        ("min_iterations: 3\nmax_iterations: 2", "min_iterations: .*more than"),
        ("extends: mine", "extends: .*'quick'"),
        ("language: Elvish", "language: 'Elvish'"),
        ("only_domains: ['<b>']", "only_domains: .*not a domain"),
        ("only_domains: a.org\nexcluded_domains: a.org", "only_domains: a.org is in excluded"),
        ("sections: [Risks, risks]", "sections: 'Risks' is given twice"),
        ("sections: [A]\nreport_mode: false", "sections: a short answer"),
        ("sections:\n  - A\n  - Risks: legal", "line 3: .*colon in quotes"),
        ("words: 100\ninstructions: Note: be brief", ".*line 2: .*colon in quotes"),
        ("sections:\n\t- A", ".*line 2: "),
        ("words: 100\n---\nwords: 200", ".*line 2: .*another document"),
        ("[a]: b", "line 1: a key must be"),
        ("words: 100\nstyle: \x1b[0m", "line 2: .*control character"),
        ('instructions: "\\UFFFFFFFF"', ".*escape"),
        ('instructions: "\\ud800"', "instructions: "),
        (f"instructions: {'x' * 4001}", "instructions: .*4000"),
        ("instructions: !!python/name:os.getcwd ''", "line 1: anchors, aliases and tags"),
        (BOMB, "line 1: anchors, aliases and tags"),
        ("sections: " + "[" * 60_000, "line 1: .*nested too deeply"),
        ("#" * 70_000, ".*larger than 64 KiB"),
        ("words: 100".encode("utf-16-le"), ".*Save it as UTF-8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_mistake_names_the_file_and_breaks_no_other_preset(save, content, fault):
    folder = save("mine.yaml", content).parent
    save("board.yaml")
    with pytest.raises(BrokenPreset, match=rf"^mine\.yaml: {fault}") as raised:
        job()

    assert str(folder) not in str(raised.value)
    assert raised.value.__notes__ == [f"It is in {folder}."]
    listed = list_presets(Settings())
    assert [preset.name for preset in listed.presets] == [*BUILT_IN, "board"]
    assert listed.broken == [str(raised.value)]


def test_any_damage_to_a_file_gives_a_job_or_a_named_fault(save):
    chance, outcomes = random.Random(16), set()
    for _ in range(200):
        data = bytearray(BOARD.encode())
        for _ in range(chance.randint(1, 4)):
            data[chance.randrange(len(data))] = chance.choice(b"\0\t\n \"'%&*!|>:-?[]{}#\\a9\xff")
        save("mine.yaml", bytes(data))
        try:
            outcomes.add(job(language="en").research_strategy)
        except BrokenPreset as error:
            outcomes.add(str(error).split(":")[0])
    assert outcomes == {"mine", "mine.yaml"}


def test_files_that_cannot_be_presets_are_listed_with_the_reason(save):
    for name in (
        "Deep.yaml",
        "audit.yaml",
        "twin.yaml",
        "Twin.yml",
        "a\nb.yaml",
        "._a.yaml",
        "a.md",
    ):
        folder = save(name).parent
    (folder / "folder.yaml").mkdir()
    os.mkfifo(folder / "pipe.yaml")
    listed = list_presets(Settings())

    assert [preset.name for preset in listed.presets] == [*BUILT_IN]
    assert [fault.split(". ")[0] for fault in listed.broken] == [
        "'a\\nb.yaml': a preset's name has 1 to 64 printable characters",
        "audit.yaml: audit is a built-in name, so this file is not used",
        "Deep.yaml: deep is a built-in name, so this file is not used",
        "folder.yaml: it is not a file.",
        "pipe.yaml: it is not a file.",
        "Twin.yml: 'twin.yaml' has the same name",
        "twin.yaml: 'Twin.yml' has the same name",
    ]
    assert (job("deep").words, job("deep").warnings) == (4000, [listed.broken[2]])
    assert job("quick").warnings == []


def test_built_in_presets_work_though_the_folder_cannot_be_read():
    (Settings().home / "presets").write_text(BOARD)
    assert job("quick").words == 300
    assert list_presets(Settings()).broken == ["presets: can't read the folder: Not a directory."]


@pytest.mark.parametrize("name", ["fast", "../outside", "board.yaml", "./board", "b*", "a\0"])
def test_a_name_is_never_a_path_and_an_unknown_one_lists_the_choices(save, name):
    save("board.yaml")
    save("../outside.yaml")
    with pytest.raises(UsageError, match=r"^research_strategy: .*'academic', 'board'\.$"):
        job(name)


def test_the_context_may_name_a_preset_and_an_unknown_one_there_is_only_a_warning(save):
    save("board.yaml")
    assert job(None, context={"research_strategy": "Board"}).brief.words == 600
    unknown = job(None, context={"research_strategy": "fast"})
    assert unknown.research_strategy == "standard"
    assert unknown.warnings[0].startswith("context.research_strategy has no effect: there is no")
