"""Whether a text is German at all."""

import re

from ...errors import InputError

# These make a fifth of any German prose, and are rare in the languages around it.
_COMMON = re.compile(
    r"\b(und|nicht|ich|sie|ist|ein|eine[mnrs]?|der|das|dem|sich|mit|auf|auch|zu|von|aber|noch"
    r"|ihm|ihn|ihre?|seine?|daß|dass|hatte|sagte|nach|aus|im|vor|mir|mich|wenn|oder|nur)\b",
    re.IGNORECASE,
)
LEAST_SHARE = 0.05
LEAST_WORDS = 40  # Fewer tell too little.


def check_german(text: str, source: object) -> None:
    words = max(len(text.split()), len(text) // 12)  # Some scripts have no spaces.
    if words >= LEAST_WORDS and len(_COMMON.findall(text)) < LEAST_SHARE * words:
        raise InputError(f"{source}: isn't in German, the only language that `relsel novel` reads.")
