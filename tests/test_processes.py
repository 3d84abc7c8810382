"""`nlp.pipe(n_process=2)` forks, which torch's threads don't survive."""

FORKING = """
import multiprocessing, sys, spacy, spacy_relsel, torch
torch.set_num_threads(2)
torch.ones(500, 500) @ torch.ones(500, 500)  # The host has used them.
selector, reader = spacy.load(sys.argv[1]), spacy.blank("en")
reader.add_pipe("entity_finder")
phrases = {"born_in": "{head} was born in {tail}."}
reader.add_pipe("relation_reader", config={"phrases": phrases, "reader": sys.argv[3]})
for nlp, text in [
    (selector, f"{sys.argv[2]} " * 300),
    (reader, "Angela Merkel was born in Hamburg."),
    (spacy_relsel.novels.load(), "Am Abend kam Lottes Mutter. Sie sah Karl an. " * 300),
]:
    print(*(len(doc._.relations) for doc in nlp.pipe([text], n_process=2)))
child = multiprocessing.Process(target=lambda: print(torch.get_num_threads()))
child.start()
child.join()
"""


def test_forked_pipelines_work_and_the_host_s_own_children_keep_their_threads(
    python, model_dir, known_sentence, small_reader
):
    printed = python("-c", FORKING, model_dir, known_sentence, small_reader, timeout=300)
    assert printed.split() == ["300", "1", "300", "2"]
