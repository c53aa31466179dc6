"""A tool of your own. A scene names it as `tools: [examples.lending:borrow]`."""

import hinterland as hl


def borrow(desk: hl.Desk, title: str) -> str:
    """Borrow a book from the library."""
    if holder := desk.notes.get(title.casefold()):
        raise ValueError(f"{holder} has that book")
    desk.notes[title.casefold()] = desk.agent
    desk.tell(desk.agent, f"{title} is due back.", at_hours=desk.hours + 24)
    return f"You have borrowed {title}."
