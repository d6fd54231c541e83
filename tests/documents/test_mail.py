from datetime import date
from email.message import EmailMessage

import pytest

from footnoted.documents.content import Content, Unreadable
from footnoted.documents.mail import MAX_DEPTH, read_mail
from footnoted.documents.parse import parse
from footnoted.models.evidence import Unread


def message(text="Hello.", subject="Vän", **options):
    mail = EmailMessage()
    mail["Subject"] = subject
    mail.set_content(text, **options)
    return mail


def read(mail):
    return read_mail(bytes(mail), parse)


def test_the_headers_give_the_card():
    mail = message("81 200 km – checked", charset="cp1252")
    mail["From"], mail["Cc"] = "王小明 <w@example.org>", "c@example.org"
    mail["Date"] = "Fri, 03 May 2024 23:30:00 -0800"
    content = read(mail)
    assert (content.title, content.authors) == ("Vän", ["王小明"])
    assert (content.published, content.properties["Cc"]) == (date(2024, 5, 3), "c@example.org")
    assert content.text.startswith("# Vän\n\nFrom: 王小明 <w@example.org>")
    assert content.text.endswith("81 200 km – checked")


def test_broken_headers_do_not_lose_the_text():
    raw = b'From: "a <\nTo: :;@\nDate: soon\nContent-Type: multipart/mixed\n\nRent 900'
    content = read_mail(raw, parse)
    assert content.text.endswith("Rent 900")
    assert content.published is None


def test_the_html_form_is_preferred():
    mail = message("It is not due.")
    mail.add_alternative("<p>It is <s>not</s> due.</p>", subtype="html")
    assert read(mail).text == "# Vän\n\nIt is ~~not~~ due."


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("No.\n\n> Is it 5?\n>> Or 6?", "No.\n\n> Is it 5?\n\n> > Or 6?"),
        (
            "No.\n\nFrom: Bo\nSent: Monday\n\nIt is 5.",
            "No.\n\n> From: Bo\n>\n> Sent: Monday\n>\n> It is 5.",
        ),
        ("word " * 13 + "\nend.\n1. One\n2. Two", "word " * 13 + "end.\n\n1. One\n2. Two"),
        ("Plan    Fee\nTeam    400", "```\nPlan    Fee\nTeam    400\n```"),
    ],
)
def test_plain_text_keeps_its_shape(text, markdown):
    assert read(message(text)).text == f"# Vän\n\n{markdown}"


def test_flowed_lines_are_joined():
    mail = message("It is \nnot due.\nBo", params={"format": "flowed"})
    assert read(mail).text.endswith("It is not due.\n\nBo")


def test_attachments_are_read_or_named():
    def reader(data, content_type):
        if data == b"drawing":
            raise Unreadable("unknown kind")
        assert content_type == "application/pdf"
        return Content(
            "# Rent\n\n```\n# code\n```", unread=[Unread(part="page 2", reason="a scan")]
        )

    mail = message()
    for name, data in [("lease.pdf", b"lease"), ("plan.dwg", b"drawing")]:
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    mail.add_attachment(b"logo", "image", "png", cid="<logo>", disposition="inline")
    content = read_mail(bytes(mail), reader)
    assert content.text.endswith("## Attachment: lease.pdf\n\n### Rent\n\n```\n# code\n```")
    assert content.unread == [
        Unread(part="page 2 of the attachment lease.pdf", reason="a scan"),
        Unread(part="the attachment plan.dwg", reason="unknown kind"),
    ]


def test_forwarded_messages_are_read_up_to_a_limit():
    mail = message("Innermost.")
    for level in range(MAX_DEPTH + 1):
        inner, mail = mail, message(f"Level {level}.")
        mail.add_attachment(inner)
    content = read(mail)
    assert "## Forwarded message\n\n### Vän\n\nLevel 9." in content.text
    assert content.text.endswith("Level 0.")
    assert "nested more than" in content.unread[0].reason


@pytest.mark.parametrize(
    ("typed", "markdown"),
    [
        ("[x] Insured\n[ ] Empty", "☒ (ticked) Insured\n\n☐ (not ticked) Empty"),
        (">5 days is late.", "\\>5 days is late."),
        ("a | b | c\nd |   | 5", "```\na | b | c\nd |   | 5\n```"),
    ],
)
def test_typed_boxes_signs_and_columns_keep_their_meaning(typed, markdown):
    assert read(message(typed)).text.endswith(markdown)
