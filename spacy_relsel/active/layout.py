"""How tall doccano draws a sentence.

It loses the mentions of lines that begin far below the window, so a sentence gets no more
suggestions than keep its last line in reach.
"""

from .sentence import Marks

# In a window of 1280 by 800 pixels:
LINE_LENGTH = 65  # characters
LINE_HEIGHT, ARC_HEIGHT, ARCS_MARGIN = 82, 20, 25  # pixels
ROOM = 800  # pixels above the last line


def drawable(marks: Marks) -> Marks:
    """The marks without as many of their longest arcs as it takes, if that helps."""
    line_of = {e["id"]: e["start_offset"] // LINE_LENGTH for e in marks["entities"]}
    last_line = len(marks["text"]) // LINE_LENGTH

    def lines(arc: dict) -> range:
        """Those above the last that the arc makes taller."""
        first, last = sorted([line_of[arc["from_id"]], line_of[arc["to_id"]]])
        return range(first, min(last + 1, last_line))

    room = ROOM - last_line * (LINE_HEIGHT + ARCS_MARGIN)
    if room < 0:
        return marks
    kept = []
    for arc in sorted(marks["relations"], key=lambda arc: len(lines(arc))):
        room -= ARC_HEIGHT * len(lines(arc))
        if room >= 0:
            kept.append(arc)
    return marks | {"relations": [arc for arc in marks["relations"] if arc in kept]}
