"""German function words, in their normalised spelling and in lower case."""

import re

POSSESSIVE = re.compile(
    r"(mein|dein|sein|ihr|unse?r|eue?r)(e[mnrs]?|[mns'])?|[mds]eim?|dessen|deren"
)
PERSONAL = re.compile(
    r"ich|mich|mir|du|dich|dir|er|ihn|ihm|sie|ihr|es|wir|uns|euch|ihnen|sich|einander|man"
)
ARTICLE = re.compile(r"d(er|ie|as|es|em|en)|(k?ein|dies|jen|jed|welch|solch|manch)(e[mnrs]?)?")
GENITIVE = re.compile(
    r"(d|ein|irgendein|dies|jen|mein|dein|sein|ihr|unse?r|eue?r|zwei|beid)e[rs]|unsers"
)
_OTHER = re.compile(
    r"denen|derer|we[rmn]|wessen|(all|beid|ande?r|viel|einig)e[mnrs]?|andern|"
    r"(je|nie)mand(e[mns])?|jedermann|d(er|ie|as|es|em|en)(selb|jenig)en?"
)


def is_pronoun(word: str) -> bool:
    """Whether a mention that consists of this word is a pronoun: "ihrem", "er's", "derselbe"."""
    word = word.lower().split("'")[0]
    return any(kind.fullmatch(word) for kind in (POSSESSIVE, PERSONAL, ARTICLE, _OTHER))
