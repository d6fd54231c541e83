import pytest

from footnoted.evidence import local_models
from footnoted.evidence.local_models import Reranker, embedder_warnings, fold_twins
from footnoted.settings import Settings
from tests.support.research import passage_of, research

ENGLISH_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ENGLISH_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CLAIM = "The tidal power station has 12 turbines and supplies electricity to the islands."


def groups(texts, embedder):
    """Each group of twins, as places in `texts`."""
    passages = [passage_of(text, f"https://{n}.example") for n, text in enumerate(texts)]
    ids = [passage.id for passage in passages]
    folded = fold_twins(passages, Settings(embedder=embedder))
    return [[ids.index(id) for id in (passage.id, *passage.twins)] for passage in folded]


def test_with_no_model_only_exact_copies_fold():
    first = passage_of(CLAIM)
    copy = first.model_copy(update={"snapshot": "0" * 16})
    folded = fold_twins([first, passage_of(CLAIM + "!"), copy], Settings(embedder="OFF"))
    assert [passage.twins for passage in folded] == [[copy.id], []]


async def test_a_model_that_cannot_load_is_a_warning(worker_with, world, tmp_path):
    models = {"FOOTNOTED_RERANKER": str(tmp_path), "FOOTNOTED_EMBEDDER": str(tmp_path)}
    worker_with(world.env | models)
    report = await research()

    assert report.metadata.outcome == "complete"
    for role in ("reranker", "embedder"):
        assert sum(f"The {role} {tmp_path}" in text for text in report.metadata.warnings) == 1


@pytest.mark.full
@pytest.mark.weights
def test_the_reranker_prefers_an_answer_to_the_questions_own_words():
    question = "How much does tidal power cost?"
    texts = ["Tidal power costs 178 euros per MWh.", "How much power does a tidal wave have?"]
    reranker = Reranker(Settings(reranker=ENGLISH_RERANKER))
    answer, echo = reranker([(question, text) for text in texts])
    assert 1 > answer > echo > 0
    assert reranker.warnings == []


@pytest.mark.full
@pytest.mark.weights
@pytest.mark.parametrize(
    "texts",
    [
        ["潮汐发电的维护费用持续下降。", "绿茶冲泡时水温不宜过高。"],
        ["Приливная станция снабжает острова.", "Зелёный чай заваривают горячей водой."],
    ],
)
def test_english_models_leave_other_languages_alone(texts):
    settings = Settings(reranker=ENGLISH_RERANKER, embedder=ENGLISH_EMBEDDER)
    reranker = Reranker(settings)
    assert reranker([(texts[0], text) for text in texts]) is None
    assert groups(texts, ENGLISH_EMBEDDER) == [[0], [1]]
    warnings = reranker.warnings + embedder_warnings([passage_of(texts[0])], settings)
    assert ["language" in warning for warning in warnings] == [True, True]


@pytest.mark.full
@pytest.mark.weights
def test_the_same_meaning_folds_across_languages_but_not_another_figure_negation_or_name():
    texts = [
        CLAIM,
        "With its 12 turbines, the tidal power station provides the islands with electricity.",
        "这座潮汐发电站有12台涡轮机，为各岛屿供电。",
        CLAIM.replace("12", "14"),
        CLAIM.replace("supplies", "never supplies"),
        "The tidal station on the islands was designed and built by the engineer Ines Kallberg.",
        "The tidal station on the islands was designed and built by the engineer Ines Kallman.",
    ]
    assert groups(texts, MULTILINGUAL) == [[0, 1, 2], [3], [4], [5], [6]]


@pytest.mark.full
@pytest.mark.weights
def test_passages_that_only_begin_alike_stay_apart():
    opening = "The array stands in the sound, where the current is strong and steady. " * 18
    endings = ["Bakers feed a starter with flour and water. ", "The court dismissed the appeal. "]
    assert groups([opening + ending * 40 for ending in endings], ENGLISH_EMBEDDER) == [[0], [1]]


@pytest.mark.full
@pytest.mark.weights
def test_books_are_embedded_in_small_batches_and_only_in_part(monkeypatch):
    monkeypatch.setattr(local_models, "SOURCE_CHARACTERS", 13_000)
    model, _ = local_models._load("SentenceTransformer", ENGLISH_EMBEDDER)
    batches = []
    chapter = "The tide turns and the turbines stand still. " * 280
    passages = [passage_of(f"Chapter {n}. {chapter}", f"file:///{n % 2}.pdf") for n in range(200)]
    with model[0].register_forward_hook(lambda _, __, out: batches.append(out["input_ids"].shape)):
        folded = fold_twins(passages, Settings(embedder=ENGLISH_EMBEDDER))

    assert len(folded) == len(passages)
    assert all(
        n <= local_models.BATCH_TEXTS and n * size <= local_models.BATCH_TOKENS
        for n, size in batches
    )
    assert len(chapter) / 5 < sum(n * size for n, size in batches) < 13_000
