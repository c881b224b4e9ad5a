"""Text as it comes from the web, from scanners and in other languages, under default settings."""

import json
import time

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import connote as cn
from connote.model.target import split_formula
from connote.text.markup import Cleaned, clean_texts
from connote.text.patterns import find
from tests.text.reference import corpus_of, stretches, words_of

APOSTROPHES = [
    ("L'immigration, d’Europe, qu'ils, jusqu'à", "l immigration d europe qu ils jusqu à"),
    ("dell'Unione un'idea l'11 all'FMI qu'l'on", "dell unione un idea l 11 all fmi qu'l'on"),
    ("aujourd'hui lorsqu'elle L'ÉTAT l'œuvre", "aujourd'hui lorsqu elle l état l œuvre"),
    ("America's AMERICA’S workers' O'Brien's", "america s america s workers o'brien s"),
    ("don't O'Brien it's let's we've o'clock", "don't o'brien it's let's we've o'clock"),
    ("Qur'an Hawai'i N'Djamena c'mon пʼять", "qur'an hawai'i n'djamena c'mon п'ять"),
    ("Türkiye'nin Avrupa'da Irak'a l'Europe's", "türkiye nin avrupa da irak a l europe s"),
]
WEB = [
    ("caf&eacute; a&nbsp;b don&#x27;t don&amp;#39;t &amp;amp;", "café a b don't don't"),
    ("R&D law&order &nosuch; AT&amp;T", "r d law order nosuch at t"),
    ("<p>one</p><p class='x'>two<br/>three<BR>four", "one two three four"),
    ('<a href="/tax?a=1&amp;b=2" title="a > b">link</a> <img src=tax.png>', "link"),
    ("<b>I</b>mmigration <i>America</i>'s tax<sup>1</sup>", "immigration america s tax 1"),
    ("a<!-- tax --> <script>var tax</script> <style>p {tax}</style> b", "a b"),
    ("&lt;p&gt;escaped&lt;/p&gt; <speech>xml</speech>", "escaped xml"),
    ("if x <y and z> 3, <<guerre>> <war> <3", "if x y and z 3 guerre war 3"),
    ("a <!-- b <script> c", "a b script c"),
    ("(https://a.org/tax?q=é#x), WWW.TAX.ORG bit.ly/tax pic.twitter.com/tax a", "a"),
    ("write:tax.man+1@tax-office.gov.uk now [cut](http://t.co/tax)", "write now cut"),
    ("crisis'https://t.co/tax #votehttp://t.co/tax", "crisis #vote"),
    ("HealthCare.gov won.It and/or U.S./Mexico", "healthcare.gov won it and or u s mexico"),
    ("#Tax#cut .@Ann's #1 C# ＃tax @a.bsky.social", "#tax #cut @ann s 1 c #tax @a.bsky.social"),
    ("amig@s @ home @ann@mastodon.social", "amig@s home @ann@mastodon.social"),
    ("𝐭𝐚𝐱 nº 1️⃣ ſo", "tax nº 1 so"),
    ("t\u200ba\u200dx\u2060 \u202btax\u202c ta\ufe0fx l'\u200eeau", "tax tax tax l eau"),
    ("ไทย\u200bสนับสนุน", "ไทย สนับสนุน"),
]
SCANNED = [
    ("immi- \r\n  gration IMMI-\nGRATION immi¬\ngration", "immigration " * 3),
    ("immi\u00ad gration immi&shy;<br>gration im-\nmi‐\ngration", "immigration " * 3),
    ("Ein-\nund Ausfuhr, Nord-\nAmerika, EU-\nweit", "ein und ausfuhr nord amerika eu weit"),
    ("1990-\n1995 war -\npeace pre- and post-war", "1990 1995 war peace pre and post war"),
    ("long-\nterm or long-term", "long term or long term"),
    ("post-\nconflict conflict in-\ncrease in", "post conflict conflict increase in"),
    ("govern-\nment govern, na-\ntion nation", "government govern nation nation"),
    ("anti-\nimmigrant anti-\ncipate self-\nrule", "anti immigrant anticipate self rule"),
]
SCRIPTS = [
    ("سلام ســلام سَلَامٌ ﺳﻼﻡ ـــ أَمْن", "سلام سلام سلام سلام أمن"),
    ("می\u200cخواهم میخواهم", "میخواهم میخواهم"),
    ("שָׁלוֹם \ufb2aלום בֵּית־סֵפֶר", "שלום שלום בית ספר"),
    ("צה\"ל צה״ל צה”ל צה''ל ח\"כים צה&quot;ל", "צה״ל צה״ל צה״ל צה״ל ח״כים צה״ל"),
    ('ג׳ורג׳ ג\'ורג\' "שלום" ו"שלום"', "ג'ורג ג'ורג שלום ו שלום"),
    ("Bürger*innen Bürger_innen BürgerInnen Bürger·innen", "bürger:innen " * 4),
    ("Bürger/innen Bürger/-innen Bürger(innen) BÜRGER:INNEN", "bürger:innen " * 4),
    ("Bürger:in Bürger*in Bürger/in Bürger_in", "bürger:in " * 4),
    ("Bürgerinnen Kolleg*innenkreis außen/innen", "bürgerinnen kolleg:innenkreis außen innen"),
    ("LinkedIn log_in check/in note:india", "linkedin log_in check in note india"),
]
CASES = [*APOSTROPHES, *WEB, *SCANNED, *SCRIPTS]


@pytest.mark.parametrize(("text", "words"), CASES)
def test_words(text, words):
    assert words_of(text) == words.split()


def test_a_wrapped_text_that_hardly_breaks_words_keeps_its_compounds():
    lines = "a line of text\n" * 100
    assert words_of(lines + "far-\nreaching")[-2:] == ["far", "reaching"]
    assert words_of(lines + "li-\nne")[-1] == "line"
    assert words_of(lines + "immi-\ngration " * 3)[-3:] == ["immigration"] * 3


def test_the_shared_cases(data):
    lines = (data.parent / "cases" / "texts.jsonl").read_text("utf-8").splitlines()
    cases = list(map(json.loads, lines))
    found = {case["kind"]: len(find(corpus_of(case["text"]), case["target"])) for case in cases}
    assert found == {case["kind"]: case["uses"] for case in cases}


def test_every_word_is_traced_to_its_place_and_finds_itself():
    corpus = corpus_of(*(text for text, _ in CASES))
    positions = np.arange(len(corpus.ids))
    matches = corpus.passages(positions, positions + 1)["match"]
    assert stretches(corpus_of(*matches)) == [[corpus.words[word]] for word in corpus.ids]
    assert [len(find(corpus, word)) for word in corpus.words] == corpus.counts.tolist()


def test_passages_show_the_text_as_written():
    corpus = corpus_of("<p>Le caf&eacute; de l'immi-\ngration</p> https://t.co/a &amp; fin")
    spans = find(corpus, ["café", "immigration"])
    assert corpus.passages(spans.start, spans.stop, 1).to_numpy().tolist() == [
        ["<p>Le", "caf&eacute;", "de"],
        ["l'", "immi-\ngration", "</p> https://t.co/a &amp; fin"],
    ]


@pytest.mark.parametrize(
    ("target", "uses"),
    [
        ("America's", 1),
        ("america", 2),
        ("l'Europe", 1),
        ("l'eur*", 1),
        ("#tax*", 1),
        ("tax", 1),
        ("Bürger*innen", 2),
        ("BürgerInnen", 2),
        ("bürger*", 3),
        ("B*in*", 3),
    ],
)
def test_targets_are_read_as_the_text_was(target, uses):
    text = "America, America's l’Europe Europe #taxes tax Bürger:innen Bürger*innen Bürgerinnen"
    assert len(find(corpus_of(text), target)) == uses


@pytest.mark.parametrize("target", ["#resist", "@ann", "l'état", 'צה"ל', "Bürger:innen", "a.org"])
def test_such_targets_can_stand_in_a_formula(target):
    assert split_formula(f"{target} ~ party") == (target, "party")


def test_a_stop_list_removes_what_it_names_whole_or_in_parts():
    assert words_of("C’est l'eau d'ici", stopwords=["c'est", "l’"]) == ["eau", "d", "ici"]


def test_paragraph_tags_end_sentences_and_links_do_not_hide_a_stop():
    corpus = corpus_of("<h1>News</h1><p>We won. HTTP://a.org Next")
    assert stretches(corpus, True) == [["news"], ["we", "won"], ["next"]]


_PIECES = [
    "a",
    "É",
    " ",
    "\n",
    "\u2028",
    "-",
    "‐",
    "¬",
    "⸗",
    "\u00ad",
    "&amp;",
    "&",
    "<b>",
    "<",
    ">",
]


@given(st.lists(st.lists(st.sampled_from(_PIECES), max_size=8).map("".join), max_size=4))
@example(["a-", "\na", "<", "b>"])
def test_texts_are_cleaned_alike_together_and_one_by_one(texts):
    data = np.frombuffer("".join(texts).encode(), np.uint8)
    cleaned, bounds = clean_texts(data, np.cumsum([0, *(len(text.encode()) for text in texts)]))
    together = [bytes(piece).decode() for piece in np.split(cleaned, bounds[1:])[:-1]]
    assert together == [Cleaned(text).text for text in texts]


@pytest.mark.parametrize(
    "piece",
    [
        "<!--",
        "<script>",
        "<a b=",
        '<a b="',
        "&amp",
        "a.",
        "a@",
        "a-",
        "a-\n",
        "l'",
        "#",
        "#1",
        'א"',
    ],
)
def test_time_is_linear_in_odd_text(piece):
    corpus_of("compile the kernels")
    start = time.process_time()
    corpus_of("a " + piece * 30_000)
    assert time.process_time() - start < 2


def test_a_link_as_target_says_why_it_is_absent():
    with pytest.raises(cn.ConnoteError, match="links and addresses are dropped"):
        find(corpus_of("see https://t.co/tax"), "https://t.co/tax")
