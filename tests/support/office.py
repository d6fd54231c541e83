"""Builds zipped office files from their parts, and reads them."""

import io
from zipfile import ZipFile

from footnoted.documents.office import read_office

OOXML = "http://schemas.openxmlformats.org"
RELATIONS = f"{OOXML}/officeDocument/2006/relationships"


def read(parts):
    with ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return read_office(file.getvalue())


def lines(content):
    return [line for line in content.text.split("\n") if line and "---" not in line]


def unread(content):
    return [part.part for part in content.unread]


def relations(**targets):
    links = "".join(
        f'<Relationship Id="{name}" Type="{RELATIONS}/{name.rstrip("12")}" Target="{target}"'
        + (' TargetMode="External"/>' if ":" in target else "/>")
        for name, target in targets.items()
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{links}</Relationships>'
