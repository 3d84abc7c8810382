title: "spacy-relsel"
description: >
  Trains a relation extractor from raw texts and a table of facts. As it stands, it uses the
  bundled starter corpus, which is a demonstration. Variables point it at your own files:
  `spacy project run train . --vars.texts my.txt --vars.facts my.csv --vars.dev my-dev.jsonl
  --vars.new more.txt`.

vars:
  texts: "assets/starter/texts.txt"
  facts: "assets/starter/facts.csv"
  corpus: "corpora/converted/train.spacy"
  dev: "assets/starter/dev.jsonl"
  new: "assets/starter/new.txt"
  model: "training/model"
  lang: "en"
  recipe: "default"
  selector: "rl"
  reader: "auto"
  seed: 0
  gpu_id: -1
  name: "relations"
  version: "0.0.0"
  pool: "corpora/converted/train.spacy"
  words: "assets/starter/words.csv"
  rounds: "rounds"
  annotator: "second"
  nyt10m: "https://thunlp.oss-cn-qingdao.aliyuncs.com/opennre/benchmark/nyt10m"
  droc: "assets/downloads/droc"
  eltec: "assets/downloads/eltec"
  books: "assets/downloads/books"
  wikipedia: "assets/downloads/wikipedia-plots.jsonl"
  german: "spacy_relsel/novels/model"

directories: ["assets", "corpora", "metrics", "packages", "training"]

assets:
  - dest: "assets/downloads/nyt10m_train.txt"
    url: "${vars.nyt10m}/nyt10m_train.txt"
    description: "NYT10m (Gao et al. 2021), distantly labelled"
    extra: true
  - dest: "assets/downloads/nyt10m_val.txt"
    url: "${vars.nyt10m}/nyt10m_val.txt"
    description: "NYT10m's validation set, distantly labelled"
    extra: true
  - dest: "assets/downloads/nyt10m_test.txt"
    url: "${vars.nyt10m}/nyt10m_test.txt"
    description: "NYT10m's test set, labelled by people"
    extra: true
  - dest: "assets/downloads/droc"
    git:
      repo: "https://gitlab2.informatik.uni-wuerzburg.de/kallimachos/DROC-Release"
      branch: "master"
      path: ""
    description: "DROC (Krug et al. 2018), CC BY 3.0: novel fragments with mentions and coreference"
    extra: true
  - dest: "assets/downloads/eltec"
    git:
      repo: "https://github.com/COST-ELTeC/ELTeC-deu"
      branch: "master"
      path: "level1"
    description: "ELTeC-deu, CC BY 4.0: whole novels in TEI"
    extra: true

workflows:
  train:
    - distant
    - fit
    - evaluate
    - facts
  train-without-dev:
    - distant
    - fit-without-dev
  german:
    - german-pretrain
    - german-train
    - german-characters
    - german-evaluate

# Two variables side by side in a list are read as one item, so project.yml stands between them.
# Only the commands of `python -m spacy_relsel` cope with quoted arguments on Windows.
commands:
  - name: "distant"
    help: "Label the texts from the table of facts."
    script:
      - 'python -m spacy_relsel distant "${vars.texts}" "${vars.facts}" --output corpora/converted/train.spacy --lang ${vars.lang}'
    deps: ["${vars.texts}", "project.yml", "${vars.facts}"]
    outputs: ["corpora/converted/train.spacy"]

  - name: "fit"
    help: "Train the classifier and the selector on `corpus`, which may be in any format."
    script:
      - 'python -m spacy_relsel train "${vars.corpus}" --dev "${vars.dev}" --output "${vars.model}" --lang ${vars.lang} --recipe ${vars.recipe} --selector ${vars.selector} --reader ${vars.reader} --seed ${vars.seed} --gpu-id ${vars.gpu_id}'
    deps: ["${vars.corpus}", "project.yml", "${vars.dev}"]
    outputs: ["${vars.model}"]

  - name: "fit-without-dev"
    help: "The same, where there are no right labels to choose the epoch and the threshold."
    script:
      - 'python -m spacy_relsel train "${vars.corpus}" --output "${vars.model}" --lang ${vars.lang} --recipe ${vars.recipe} --selector ${vars.selector} --reader ${vars.reader} --seed ${vars.seed} --gpu-id ${vars.gpu_id}'
    deps: ["${vars.corpus}"]
    outputs: ["${vars.model}"]

  - name: "evaluate"
    help: "Score the model on `dev`."
    script:
      - 'python -m spacy_relsel evaluate "${vars.model}" "${vars.dev}" --output metrics/scores.json --gpu-id ${vars.gpu_id}'
    deps: ["${vars.model}", "project.yml", "${vars.dev}"]
    outputs: ["metrics/scores.json"]

  - name: "predict"
    help: "Extract the relations in `dev`, and show a few."
    script:
      - 'python -m spacy_relsel predict "${vars.model}" "${vars.dev}" --output metrics/relations.csv --show 5'
    deps: ["${vars.model}", "project.yml", "${vars.dev}"]
    outputs: ["metrics/relations.csv"]

  - name: "facts"
    help: "Find the facts in the texts `new`, and show a few."
    script:
      - 'python -m spacy_relsel facts "${vars.model}" "${vars.new}" --output metrics/facts.csv --show 10'
    deps: ["${vars.model}", "project.yml", "${vars.new}"]
    outputs: ["metrics/facts.csv"]

  - name: "package"
    help: "Build a pip-installable package of the model."
    script:
      - 'python -m spacy_relsel spacy package "${vars.model}" packages --name ${vars.name} --version ${vars.version} --build wheel --force'
    deps: ["${vars.model}"]
    outputs_no_cache: ["packages/${vars.lang}_${vars.name}-${vars.version}"]

  - name: "label-serve"
    help: "Run doccano on this computer, in a terminal of its own."
    script:
      - 'python -m spacy_relsel label serve'

  - name: "label-seed"
    help: "Start labelling rounds on `pool`, a corpus with mentions, by the word list `words`."
    script:
      - 'python -m spacy_relsel label seed "${vars.pool}" --words "${vars.words}" --lang ${vars.lang} --rounds "${vars.rounds}"'

  - name: "label-push"
    help: "Retrain, and send a new round to doccano."
    script:
      - 'python -m spacy_relsel label push --rounds "${vars.rounds}"'

  - name: "label-pull"
    help: "Fetch the confirmed sentences as a corpus."
    script:
      - 'python -m spacy_relsel label pull --rounds "${vars.rounds}"'

  - name: "label-status"
    help: "Show the rounds and the learning curve, and whether to stop."
    script:
      - 'python -m spacy_relsel label status --rounds "${vars.rounds}"'

  - name: "label-export"
    help: "Save the model of the rounds as a pipeline, in the rounds folder."
    script:
      - 'python -m spacy_relsel label export --rounds "${vars.rounds}" --output "${vars.rounds}/model"'

  - name: "label-push-second"
    help: "Send the same sentences to a second annotator."
    script:
      - 'python -m spacy_relsel label push --rounds "${vars.rounds}" --annotator ${vars.annotator}'

  - name: "label-agreement"
    help: "Fetch the second annotator's labels, and compare them with the first's."
    script:
      - 'python -m spacy_relsel label pull --rounds "${vars.rounds}" --annotator ${vars.annotator}'
      - 'python -m spacy_relsel label agreement "${vars.rounds}/corpus.spacy" "${vars.rounds}/corpus-${vars.annotator}.spacy"'

  - name: "label-judge"
    help: "Start rounds on the distant labels that the selector is least sure of."
    script:
      - 'python -m spacy_relsel label seed "${vars.corpus}" --selection "${vars.model}/selection.jsonl" --lang ${vars.lang} --rounds "${vars.rounds}"'

  - name: "label-simulate"
    help: "Replay rounds on `pool`, if it is labelled, and score them on `dev`."
    script:
      - 'python -m spacy_relsel label simulate "${vars.pool}" --test "${vars.dev}" --words "${vars.words}" --output metrics/rounds.json --plot metrics/rounds.png --lang ${vars.lang} --seed ${vars.seed}'

  - name: "german-pretrain"
    help: "Count word vectors and pretrain the mention tagger on ELTeC."
    script:
      - 'python -m spacy_relsel.novels.training pretrain ${vars.eltec} training/german-pretrained --seed ${vars.seed}'
    deps: ["${vars.eltec}"]
    outputs: ["training/german-pretrained"]

  - name: "german-train"
    help: "Train the German pipeline, in the place of the one that ships in the package."
    script:
      - 'python -m spacy_relsel.novels.training train training/german-pretrained ${vars.droc} ${vars.eltec} ${vars.german} --seed ${vars.seed}'

  - name: "german-characters"
    help: "Train the `characters` pipe on DROC, the summaries and the books with answer keys."
    script:
      - 'python -m spacy_relsel.novels.training characters ${vars.droc} ${vars.books} ${vars.german} --seed ${vars.seed} --folds training/german-folds'

  - name: "german-evaluate"
    help: "Score the German pipeline on DROC's dev fragments."
    script:
      - 'python benchmarks/german.py dev ${vars.droc} --model ${vars.german}'

  - name: "transfer"
    help: "Table 2 of Krug et al. (2017): from summaries to novels. Without DROC, its training half."
    script:
      - 'python benchmarks/transfer.py --droc ${vars.droc} --wikipedia ${vars.wikipedia}'
