"""What is timed. The code's free names are the inputs that `worker.py` makes."""

from typing import NamedTuple


class Feature(NamedTuple):
    name: str
    code: str
    command: str | None = None


TEXT = "texts.csv --cluster speaker"
SAVED = "corpus --transform alc"
FORMULA = "'freedom ~ group'"
POLES = "positive=GOOD, negative=BAD"
GRID = "windows=[6], dims=[50], seeds=2, algorithms='cbow', training={'epochs': 1}"

FEATURES = [
    Feature("Read and tokenise a CSV", "cn.read_corpus('texts.csv', cluster='speaker')"),
    Feature("Read and write a table", "cn.write_table(cn.read_table('texts.csv'), 'out.csv')"),
    Feature("Save a corpus", "corpus.save('out')"),
    Feature("Open a corpus", "cn.read_corpus('corpus')"),
    Feature("Subset and join", "corpus.subset(group='a') + corpus.subset(group='b')"),
    Feature("Phrases", "cn.detect_phrases(corpus)"),
    Feature(
        "Skip-gram, 1 epoch",
        "cn.train_word2vec(corpus, epochs=1)",
        "train corpus --epochs 1 -o out",
    ),
    Feature(
        "CBOW, 1 epoch",
        "cn.train_word2vec(corpus, algorithm='cbow', epochs=1)",
        "train corpus --algorithm cbow --epochs 1 -o out",
    ),
    Feature("Co-occurrences", "cn.count_cooccurrences(corpus)"),
    Feature(
        "GloVe, counts and 3 epochs",
        "cn.train_glove(corpus, epochs=3)",
        "train corpus --algorithm glove --epochs 3 -o out",
    ),
    Feature("Two replicates, 1 epoch", "list(cn.train_replicates(corpus, reps=2, epochs=1))"),
    Feature("Two encoders, 1 epoch", "cn.train_encoders(corpus, reps=2, epochs=1)"),
    Feature("Fit the transform", "cn.fit_alc(corpus, vectors)"),
    Feature("Open a transform", "cn.read_alc('alc')"),
    Feature("Embed a word", "alc.embed(corpus, 'freedom')"),
    Feature(
        "Save and open uses", "alc.embed(corpus, 'freedom').save('u'); cn.read_uses('u', corpus)"
    ),
    Feature("Embed documents", "alc.embed(corpus, '.')"),
    Feature("Induce every word", "alc.induce(corpus, min_count=5)"),
    Feature("Bigram document vectors", "alc.embed_ngrams(corpus)"),
    Feature(
        "Regress",
        f"cn.regress({FORMULA}, corpus, alc).tidy()",
        f"regress {FORMULA} {SAVED} --no-percentiles",
    ),
    Feature(
        "Regress, with the percentile",
        f"cn.regress({FORMULA}, fresh(corpus), alc).yardstick()",
        f"regress {FORMULA} {SAVED}",
    ),
    Feature("Regress, by time too", "cn.regress('freedom ~ I(year > 1985)', corpus, alc).tidy()"),
    Feature(
        "All pairs of decades",
        "uses.subset(year=range(1950, 2020)).regress('C(decade)', cluster='doc_id').pairwise()",
    ),
    Feature("Regress, fixed effects", "cn.regress('freedom ~ score | decade', corpus, alc).tidy()"),
    Feature(
        "From a CSV to a regression",
        "c = cn.read_corpus('texts.csv', cluster='speaker'); "
        f"cn.regress({FORMULA}, c, cn.fit_alc(c, cn.train_word2vec(c))).yardstick()",
        f"regress {FORMULA} {TEXT}",
    ),
    Feature("Many targets", "cn.regress_many(GOOD, 'group', fresh(corpus), alc)"),
    Feature(
        "Robustness appendix",
        "cn.write_robustness(cn.robustness('freedom', 'group', fresh(corpus), alc), 'out.tex')",
        f"robustness group {SAVED} --target freedom",
    ),
    Feature(
        "Neighbours from two encoders",
        "cn.ReplicateEncoders([alc, alc]).embed(corpus, 'freedom').by('group').neighbors()",
    ),
    Feature(
        "Regress uses' sentiment",
        "cn.regress_scores('estimate ~ group', uses.sentiment(GOOD), cluster='speaker').tidy()",
    ),
    Feature("Table of fits", "cn.fit_table([fit, fit], 'latex')"),
    Feature("Table of fits, in Word", "cn.write_fit_table([fit, fit], 'out.docx')"),
    Feature(
        "Neighbours by group",
        "alc.embed(corpus, 'freedom').by('group').neighbors()",
        f"neighbors freedom {SAVED} --by group",
    ),
    Feature(
        "Contrast",
        "alc.embed(corpus, 'freedom').by('group').contrast('a', 'b', measure='ratio')",
        f"contrast freedom {SAVED} --by group --measure ratio",
    ),
    Feature(
        "Passages",
        "alc.embed(corpus, 'freedom').by('group').passages()",
        f"neighbors freedom {SAVED} --by group --passages",
    ),
    Feature(
        "Own contrast",
        "alc.embed(corpus, 'freedom').by('group').own().contrast('a', 'b')",
        f"contrast freedom {SAVED} --by group --own",
    ),
    Feature(
        "Pairwise distance and spread",
        "g = uses.by('group'); g.distances(measure='pairwise'); g.spread()",
    ),
    Feature("Distances between decades", "uses.by('decade').distances()"),
    Feature(
        "Predict at 50 values",
        "uses.regress('bs(year, df=4)').predict({'year': range(1960, 2010)}).similarity(GOOD)",
    ),
    Feature("Sentiment", "uses.by('group', 'decade').sentiment(*cn.valence_poles(RATINGS))"),
    Feature("Senses", "cn.find_senses(uses, 3).shares('group')"),
    Feature("Scan", "cn.scan('group', corpus, alc)", f"scan group {SAVED}"),
    Feature(
        "Trend and break",
        "u = alc.embed(fresh(corpus), 'freedom'); "
        "t = cn.trend(u, 'year', period=5, cluster='doc_id'); "
        "t.test(); cn.find_break(t.similarity('peace'))",
        f"trend freedom {SAVED} --cluster doc_id --time year --period 5 --words peace",
    ),
    Feature("Event test", "cn.trend(alc.embed(fresh(corpus), 'freedom'), 'year').test(at=1985)"),
    Feature("Ranks and network", "t = cn.trend(uses, 'year', period=25); t.ranks(); t.network()"),
    Feature(
        "Changed words",
        "cn.changed_words(corpus, alc, 'year', at=1985)",
        f"changed {SAVED} --time year --at 1985",
    ),
    Feature(
        "Period models, 2 resamples",
        "cn.train_periods(corpus, 'year', period=40, reps=2, epochs=1).save('out'); "
        "cn.read_period_models('out')",
    ),
    Feature("Align two models", "cn.align(vectors, other).drift()"),
    Feature("Write vectors as text", "vectors.save('out.txt')"),
    Feature("Read vectors from text", "cn.read_vectors('vectors.txt')"),
    Feature(
        "Arithmetic query",
        "vectors.neighbors('war - army + navy')",
        "similar 'war - army + navy' vectors",
    ),
    Feature("1,000 queries", "vectors.neighbors(COMMON)"),
    Feature(
        "Grow a list, reject, remove components",
        "vectors.expand(GOOD); vectors.reject(BAD); vectors.remove_components(2)",
    ),
    Feature(
        "Axis with intervals", "cn.axis(vectors, cn.read_pairs('pairs.csv')).intervals(COMMON)"
    ),
    Feature(
        "WEAT", "cn.weat(vectors, targets=(COMMON[:25], COMMON[25:50]), attributes=(GOOD, BAD))"
    ),
    Feature("k-means of all words", "cn.word_clusters(vectors, k=50)"),
    Feature("Tree of 1,000 words", "cn.word_tree(vectors, COMMON)"),
    Feature("PCA of all words", "cn.word_pca(vectors, vectors.words)"),
    Feature("t-SNE of 1,000 words", "cn.word_tsne(vectors, COMMON)"),
    Feature("Read word lists", "cn.read_words('words.txt'); cn.read_dictionary('words.dic')"),
    Feature(
        "Scale documents",
        f"cn.scale_documents(corpus, vectors, {POLES}).tidy()",
        "scale corpus --vectors vectors --positive words.dic:good --negative words.dic:bad",
    ),
    Feature("Similarity score", "cn.score_similarity(vectors, SETS / 'EN-SIMLEX-999.txt')"),
    Feature("Analogy score", "cn.score_analogies(vectors, SETS / 'questions-words.txt')"),
    Feature(
        "Agreement of two models",
        "cn.stability([vectors, other]); cn.query_correlation(vectors, other); "
        "cn.neighbor_overlap(vectors, other, GOOD); cn.average_models([vectors, other])",
    ),
    Feature(
        "Against associations",
        "cn.log_rank_deviation(vectors, cn.tally_associations('lists.csv'))",
        "turing tally lists.csv",
    ),
    Feature(
        "Build a Turing test",
        "cn.turing_test(vectors, 'lists.csv').save('raters', key='key.csv')",
        "turing build vectors lists.csv --folder sheets --key sheets.csv",
    ),
    Feature(
        "Score a Turing test",
        "cn.score_turing('answers', 'key.csv')",
        "turing score answers --key key.csv",
    ),
    Feature("Compare two models", f"cn.compare_models(corpus, {GRID})"),
    Feature("Sensitivity, two models", f"cn.sensitivity({FORMULA}, corpus, {GRID})"),
    Feature("A figure", "cn.plot.save(cn.plot.neighbors(uses.by('group').neighbors()), 'out.pdf')"),
    Feature(
        "Report",
        "cn.write_report(fit, 'out.html', time='year')",
        f"report {FORMULA} {SAVED} --time year -o out.html",
    ),
]
