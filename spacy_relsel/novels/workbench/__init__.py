"""What a reader works with: a book's analysis as plain data, her edits, and all that is made of it.

`extraction` turns a `Doc` into an `Analysis`, and nothing after it needs the model. `replay`
applies her `edits`, `networks` and `measures` count, and `folder` writes the report and exports.
"""
