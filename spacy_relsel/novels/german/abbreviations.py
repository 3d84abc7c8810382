"""German abbreviations, without their full stops."""

TITLES = {  # with their gender
    **dict.fromkeys(["Hr", "Hrn", "Mr", "Dr", "Prof"], "m"),
    **dict.fromkeys(["Fr", "Frl", "Mrs", "Mme", "Mlle", "Mad"], "f"),
}
# These stand before a name or a number, so their full stop never ends a sentence.
PREFIXES = [*TITLES, "Ms", "St", "Sr", "Se", "Nr", "No", "geb", "verw", "hl", "kgl", "v", "d", "z"]
OTHERS = ["Ew", "Kap", "Bd", "usw", "etc", "bzw", "resp", "dgl", "vgl", "sog", "ca"]
