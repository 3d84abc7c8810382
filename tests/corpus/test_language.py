from spacy_relsel.corpus.language import load_language


def test_a_model_s_folder_may_be_named_like_an_installed_package(english, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    english.to_disk("wasabi")
    assert load_language("", "wasabi").path.resolve() == tmp_path.resolve() / "wasabi"
