import json
from importlib.util import find_spec

import pytest

from footnoted.errors import UsageError
from footnoted.settings import Settings
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.choice import as_record, local_judge
from footnoted.verification.judges.nli import columns
from tests.support.reports import claim, judgement_of, passage, step

EVIDENCE = "The ferry carries 450 passengers. It was bought by the city of Turku."
LINES = "".join(
    json.dumps({"id": number, "claim": claim, "evidence": EVIDENCE}) + "\n"
    for number, claim in enumerate(["The ferry carries 450 people.", "The ferry carries 950 cars."])
)


def answers(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_windows_file_reads_like_standard_input(cli, tmp_path):
    (tmp_path / "a.jsonl").write_text(f"\n{LINES}\n", "utf-16", newline="\r\n")
    true, false = answers(cli("verify", tmp_path / "a.jsonl", "--judge", "rules"))
    assert [true, false] == answers(cli("verify", "--judge", "rules", input=LINES))
    assert (true["id"], true["verdict"]) == (0, "supported")
    assert true["kind"] == "fact"
    assert true["quote"] == "The ferry carries 450 passengers."
    assert false["verdict"] != "supported"
    assert false["confidence"] < 0.5 < true["confidence"]


def test_a_bad_line_is_named_before_any_is_judged(cli):
    done = cli("verify", "-", input=LINES + '{"claim": "It floats."}\n')
    assert (done.returncode, done.stdout) == (2, "")
    assert 'Line 3 needs "evidence"' in done.stderr


def test_a_model_that_approves_everything_is_overruled(cli, world):
    true, false = answers(cli("verify", "--judge", "llm", input=LINES, env=world.env))
    assert true["verdict"] == "supported" != false["verdict"]


def test_a_calculations_record_shows_its_working():
    quote = "The ferry carries 450 passengers."
    working = [step("450 * 2", 900, "900", ("450", (0, quote)), ("2", "constant"))]
    sentence = claim("Two carry 900.", kind="calculation", working=working, verdict="supported")
    record = as_record(judgement_of(sentence, [passage(EVIDENCE, "https://a.example", "A")]))
    assert record["kind"] == "calculation"
    assert json.loads(json.dumps(record["working"])) == [
        {
            "expression": "450 * 2",
            "value": 900,
            "result": "900",
            "operands": [
                {"written": "450", "origin": "source", "quote": quote},
                {"written": "2", "origin": "constant", "quote": None},
            ],
        }
    ]


def test_labels_are_read_from_the_models_configuration():
    assert columns("m", {0: "CONTRADICTION", 1: "NEUTRAL", 2: "ENTAILMENT"}) == (2, 0)
    assert columns("m", {0: "not_entailment", 1: "entailment"}) == (1, None)
    with pytest.raises(UsageError, match="not an NLI model"):
        columns("m", {0: "LABEL_0"})


@pytest.mark.skipif(bool(find_spec("sentence_transformers")), reason="the extra is installed")
def test_a_missing_extra_names_the_install_command():
    with pytest.raises(UsageError, match=r'pip install "\.\[models\]"'):
        local_judge(Settings(judge="nli", nli_model="any"))


@pytest.mark.full
@pytest.mark.weights
async def test_a_real_model_reads_a_paraphrase():
    pytest.importorskip("sentence_transformers")
    judge = local_judge(Settings(judge="nli", nli_model="cross-encoder/nli-deberta-v3-xsmall"))
    claims = ["Turku purchased the boat.", "Turku did not buy it.", "The ferry takes 950 people."]
    judged = await judge.judge([Case.of_texts(claim, EVIDENCE) for claim in claims])
    assert [j.verdict == "supported" for j in judged] == [True, False, False]
    assert judged[0].judge == "nli"
    assert judged[0].supporting[0].text in EVIDENCE
