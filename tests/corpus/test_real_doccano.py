"""What we write goes through doccano's own importer, and comes back through its exporter."""

import os

from spacy_relsel.active import server
from spacy_relsel.corpus import write_corpus
from spacy_relsel.relation import CONFIRMED, NA, get_records, is_complete, set_relations

ROUND_TRIP = """
import importlib.util, sys
sys.path.extend(importlib.util.find_spec("backend").submodule_search_locations)
import django
django.setup()
from django.contrib.auth import get_user_model
from django.core.management import call_command
from data_export.celery_tasks import export_dataset
from data_import.datasets import load_dataset
from data_import.pipeline.catalog import create_file_format
from data_import.pipeline.readers import FileName
from projects.models import Member, SequenceLabelingProject
from roles.models import Role

call_command("migrate", verbosity=0)
call_command("create_roles")
users = [get_user_model().objects.create(username=name) for name in ("admin", "idle")]
project = SequenceLabelingProject.objects.create(project_type="SequenceLabeling", use_relation=True)
for user in users:
    Member.objects.create(project=project, user=user, role=Role.objects.first())
files = [FileName(sys.argv[1], "c.jsonl", "c.jsonl")]
dataset = load_dataset("RelationExtraction", create_file_format("JSONL"), files, project)
dataset.save(users[0])
assert not dataset.errors, [error.dict() for error in dataset.errors]
print(export_dataset.run(project.id, "JSONL"))
"""


def test_a_mixed_corpus_survives_doccano_s_import_and_export(
    english, python, read, triples, tmp_path
):
    docs = [english(text) for text in ("😊 Ada met Bo", "Cy met Jörg", "Di met Ed")]
    for doc, complete in zip(docs, [True, False, True], strict=True):
        set_relations(doc, [(doc[-3:-2], doc[-1:], "met")], complete=complete)
    ada, bo = docs[0][-3:-2], docs[0][-1:]
    set_relations(docs[0], [(ada, bo, "met"), (bo, ada, NA, 1.0, f"{CONFIRMED}1")])
    for token in docs[2][1:]:
        token.is_sent_start = False
    write_corpus(docs, tmp_path / "c.doccano.jsonl")
    env = os.environ | {
        "DJANGO_SETTINGS_MODULE": "config.settings.production",
        "DATABASE_URL": "sqlite:///:memory:",
        "MEDIA_ROOT": str(tmp_path),
    }
    arguments = "-I", "-c", ROUND_TRIP, tmp_path / "c.doccano.jsonl"
    said = python(*arguments, executable=server.install(), env=env, cwd=tmp_path)
    exported = read(said.splitlines()[-1])
    assert triples(exported) == triples(docs)
    assert [is_complete(doc) for doc in exported] == [True, False, True]
    assert get_records(exported[0])[-1][2:] == (NA, 1.0, f"{CONFIRMED}1")
