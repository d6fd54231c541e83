import pytest

from footnoted.text.sentences import sentences
from tests.support.research import TIDAL, angle, plan_of, research, step_is
from tests.verification.scripting import claims_asked, judges_reply, passages_shown, with_labels


@pytest.fixture
def checked_answer(worker, world, tmp_path):
    """Runs research whose writer says `text`, citing `{words}` for the passage that holds them.

    It searches the mock web, or else the Markdown `files`, which are given by their names. No note
    is taken of a passage that holds `unnoted`, so the writer never sees it.
    """

    async def run(text, question=TIDAL, files=None, unnoted=None, **options):
        queries = [question] if files else ["tidal power cost", "Orrin Sound"]
        for name, content in (files or {}).items():
            (tmp_path / f"{name}.md").write_text(content, encoding="utf-8")
            options["docs"] = tmp_path
        plan = plan_of(angle(*queries)) | {"title": options.pop("title", "Tidal power")}
        world.reply(plan, when=step_is("plan"))
        world.reply(lambda request: _notes(request, unnoted), when=step_is("orient"), times=None)
        world.reply(lambda request: with_labels(text, request), when=step_is("write"), times=None)
        return await research(question, enable_verification=True, **options)

    return run


@pytest.fixture
def rule(world):
    """Scripts the judge: a ruling and its details, for each claim that holds the given words.

    The first words that fit are taken. `again` scripts only the calls that follow a search.
    """

    def script(rulings, *, again=False, times=None):
        def reply(request):
            given = {}
            for id, claim in claims_asked(request).items():
                if ruling := next((r for words, r in rulings.items() if words in claim), None):
                    given[id] = ruling
            return judges_reply(given)

        world.reply(reply, when=step_is("judge", '<claim id="c1" kind=' * again), times=times)

    return script


@pytest.fixture
def rewrite(world):
    """Scripts the rewrite of the first claim that failed."""

    def script(text):
        world.reply(
            lambda request: {"rewrites": [{"id": "c1", "text": with_labels(text, request)}]},
            when=step_is("mend"),
        )

    return script


def _notes(request, unnoted):
    shown = passages_shown(request).items()
    last = {id: sentences(text)[-1] for id, text in shown if not (unnoted and unnoted in text)}
    return {"notes": [{"text": text, "passages": [id]} for id, text in last.items()]}
