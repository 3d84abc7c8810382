"""Who is who: from mentions to `doc._.characters`. `analysis` takes the steps in turn.

Rules describe the mentions (`story`), and a ranker ties each to earlier ones (`links`). Forms are
joined into a `cast` (`signs`, `comparison`, `likeness`, `merging`), a second ranker gives each
mention to one of them (`evidence`, `dialogue`), and the `roster` names the result. `training` fits
all of that to the examples that `lessons` yield.
"""
