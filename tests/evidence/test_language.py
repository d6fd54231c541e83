import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.text.language import code_of, detect, detect_document, name_of


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("对比 LangChain LlamaIndex AutoGen", "zh"),
        ("什么是 retrieval augmented generation？", "zh"),
        ("总结 https://example.org/what-is-the-point-of-it", "zh"),
        ("动画《けいおん》的制作公司和主要制作人员在之后还参与了哪些有名的作品？", "zh"),
        ("What does 内卷 mean?", "en"),
        ("quantum error correction", "en"),
        ("TNF-α inhibitors", "en"),
        ("El Niño effects in Los Angeles", "en"),
        ("2024", "en"),
        ("半導体産業の現状", "ja"),
        ("RustとGoの違い", "ja"),
        ("양자 컴퓨터란 무엇인가요?", "ko"),
        ("Что такое Kubernetes?", "ru"),
        ("Які є види енергії?", "uk"),
        ("ما هو الذكاء الاصطناعي؟", "ar"),
        ("هوش مصنوعی چیست؟", "fa"),
        ("¿Cómo funciona la energía solar?", "es"),
        ("Quels sont les effets du télétravail ?", "fr"),
        ("Wie funktioniert eine Wärmepumpe?", "de"),
        ("Quais são os efeitos da inflação?", "pt"),
        ("Come funziona il motore elettrico?", "it"),
        ("Jaké jsou hlavní příčiny inflace v České republice?", "cs"),
        ("Какви са основните причини за инфлацията в България?", "bg"),
        ("Почему инфляция в стране растет так долго?", "ru"),
        ("Kuinka pitkä on vuokrasopimuksen irtisanomisaika?", "fi"),
        ("Hvor lang er opsigelsesfristen i lejekontrakten?", "da"),
        ("MIT vs CMU robotics labs", "en"),
        ("Los Angeles rainfall data", "en"),
        ("Is café culture in decline?", "en"),
        ("भारत की राजधानी क्या है?", "hi"),
    ],
)
def test_detects_the_language_of_a_question(text, code):
    assert detect(text) == code


@pytest.mark.parametrize(
    "name", ["zh", "ZH-cn", "zh_TW", " Chinese ", "中文", "Chinese (Simplified)"]
)
def test_a_language_goes_by_many_names(name):
    assert code_of(name) == "zh"


def test_an_unknown_name_has_no_code():
    assert code_of("Klingon") is None
    assert code_of("") is None


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_text_gets_a_language_that_has_a_name(text):
    code = detect(text)
    assert code_of(name_of(code)) == code


@pytest.mark.parametrize(
    ("sentence", "code"),
    [
        ("Der Mieter zahlt die Miete am ersten Tag des Monats und hält das Lager sauber. ", "de"),
        ("Nájemce platí nájemné první den v měsíci a udržuje sklad v čistotě. ", "cs"),
        ("The tenant pays Señor Núñez on the first day of the month. ", "en"),
        (
            "let de = parse(cfg); emit(buf, idx); flush(out); close(file); log(err); exit(code); ",
            "en",
        ),
    ],
)
def test_detects_the_language_of_a_document(sentence, code):
    assert detect_document("# Lease 12\n\n" + sentence * 40) == code
