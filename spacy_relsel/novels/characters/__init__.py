"""Who is who: from mentions to `doc._.characters`.

Rules describe the mentions (`story`), a ranker links each to earlier ones (`links`), two more
weigh the whole book's evidence for each named character (`evidence`), and `cast` names the result.
"""
