"""Model-written documents, in which every paragraph can be told by a word of its own."""

QUESTION = "What are the mooring fees at Vestrand?"
FEE = "Mooring fees at Vestrand are 14 euros a metre for each month."
EXCEPTION = "Boats that fish for a living pay half of that."
# These sections follow the one on fees, and share no word with the question.
TOPICS = [
    *("Dredging", "Lighting", "Pilotage", "Cranes", "Fuel", "Waste"),
    *("Ice", "Diving", "Slipways", "Ferries", "Storms", "Customs"),
]
_ROUTINE = (
    "The duty officer walks along the quay twice in every shift, writes down whatever looks worn "
    "or loose, and hands the list to the foreman before going home. "
)


def rule(topic, number):
    return f"Rule {topic.lower()}{'abcdefghijklmnopqrstuvwxyz'[number]}x applies to all crews."


def section(topic, paragraphs=3):
    """Each paragraph is long enough to be a passage of its own."""
    body = (f"{rule(topic, n)} {_ROUTINE * 4}".strip() for n in range(paragraphs))
    return "\n\n".join([f"## {topic}", *body])


def handbook(paragraphs=3):
    fees = [f"{FEE} {_ROUTINE * 4}", f"{rule('Tariff', 0)} {_ROUTINE * 4}"]
    fees += [f"{rule('Tariff', 1)} {_ROUTINE * 4}", f"{EXCEPTION} {_ROUTINE * 4}"]
    return "\n\n".join(
        [
            "---\nstatus: Superseded by the 2031 edition\nauthor: Ines Kallberg\n---",
            "# Harbour handbook",
            "## Charges",
            *map(str.strip, fees),
            *(section(topic, paragraphs) for topic in TOPICS),
        ]
    )


def topics_in(prompt):
    """The topics of which the prompt has any text."""
    return [topic for topic in TOPICS if f"Rule {topic.lower()}" in prompt]


def has_section(prompt, topic, paragraphs=3):
    return all(rule(topic, n) in prompt for n in range(paragraphs))


def berth(pier, number):
    return f"Berth {pier}{number} has mooring fees of {100 + number} euros at Vestrand."


def price_list(pier, count):
    """A document with one fact in each of `count` sections."""
    sections = (f"## Berth {pier}{n}\n\n{berth(pier, n)} {_ROUTINE * 2}" for n in range(count))
    return "\n\n".join([f"# Pier {pier}", *map(str.strip, sections)])
