from tests.support.office import OOXML, RELATIONS, lines, read, relations, unread

SLIDE = (
    f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" '
    f'xmlns:c="{OOXML}/drawingml/2006/chart" xmlns:r="{RELATIONS}"'
)


def test_slides_have_numbers_notes_and_chart_data():
    def shape(runs, role="body"):
        text = "".join(f"<a:r><a:rPr {look}/><a:t>{words}</a:t></a:r>" for words, look in runs)
        return f'<p:sp><p:ph type="{role}"/><p:txBody><a:p>{text}</a:p></p:txBody></p:sp>'

    def slide(shapes, settings=""):
        return f"<p:sld {SLIDE} {settings}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>"

    def points(**values):
        return "".join(f'<c:pt idx="{n[1]}"><c:v>{v}</c:v></c:pt>' for n, v in values.items())

    body = shape([("not ", 'strike="dblStrike"'), ("10", ""), ("5", 'baseline="30000"')])
    series = (
        f"<c:tx><c:v>2023</c:v></c:tx><c:cat>{points(p0='North', p1='South')}</c:cat>"
        f"<c:val><c:formatCode>0%</c:formatCode>{points(p1=0.3)}</c:val>"
    )
    chart = (
        '<p:graphicFrame><a:graphicData><c:chart r:id="chart"/></a:graphicData></p:graphicFrame>'
    )
    order = '<p:sldId r:id="slide2"/><p:sldId r:id="slide1"/>'
    content = read(
        {
            "ppt/presentation.xml": f"<p:presentation {SLIDE}><p:sldIdLst>{order}</p:sldIdLst>"
            "</p:presentation>",
            "ppt/_rels/presentation.xml.rels": relations(slide1="a.xml", slide2="b.xml"),
            "ppt/b.xml": slide(body + shape([("Wells", "")], "title")),
            "ppt/_rels/b.xml.rels": relations(notesSlide="notes.xml"),
            "ppt/notes.xml": slide(shape([("Speak up.", "")])),
            "ppt/a.xml": slide(chart + "<p:pic/>", 'show="0"'),
            "ppt/_rels/a.xml.rels": relations(chart="chart.xml"),
            "ppt/chart.xml": f"<c:chartSpace {SLIDE}><c:ser>{series}</c:ser></c:chartSpace>",
            "docProps/core.xml": "<core><title>PowerPoint Presentation</title></core>",
        }
    )
    assert lines(content) == [
        *["## Slide 1: Wells", "~~not~~ 10⁵", "> Speaker notes: Speak up.", "## Slide 2 (hidden)"],
        *["Chart", "|  | 2023 |", "| North |  |", "| South | 30% |"],
    ]
    assert (content.title, unread(content)) == ("Wells", ["1 picture (slide 2)"])


def test_a_new_kind_of_list_on_a_slide_starts_again():
    items = "".join(
        f'<a:p><a:pPr><a:buAutoNum type="{kind}"/></a:pPr><a:r><a:t>Go</a:t></a:r></a:p>'
        for kind in ("arabicPeriod", "arabicPeriod", "alphaUcParenBoth")
    )
    shapes = f"<p:spTree><p:sp><p:txBody>{items}</p:txBody></p:sp></p:spTree>"
    content = read(
        {
            "ppt/presentation.xml": f"<p:presentation {SLIDE}><p:sldIdLst>"
            '<p:sldId r:id="slide1"/></p:sldIdLst></p:presentation>',
            "ppt/_rels/presentation.xml.rels": relations(slide1="a.xml"),
            "ppt/a.xml": f"<p:sld {SLIDE}><p:cSld>{shapes}</p:cSld></p:sld>",
        }
    )
    assert lines(content)[1:] == ["1. Go", "2. Go", "- (A) Go"]
