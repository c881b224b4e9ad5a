import numpy as np

from connote.text.spellings import Spellings, as_list
from connote.text.storage import offsets_of


def test_numbers_are_those_of_a_dictionary_while_the_table_grows():
    random, spellings, expected = np.random.default_rng(0), Spellings(0), {}
    for size in (0, 5, 3_000, 40, 9_000):
        words = [
            "é" * (number % 3) + "\n" * (number % 2) + str(number or "")
            for number in random.integers(0, 5_000, size)
        ]
        bounds, n_known = offsets_of([len(word.encode()) for word in words]), len(expected)
        data = np.frombuffer("".join(words).encode(), np.uint8)
        ids = spellings.number(data, bounds[:-1], bounds[1:])
        assert ids.tolist() == [expected.setdefault(word, len(expected)) for word in words]
        assert as_list(spellings.array(n_known)) == list(expected)[n_known:]


def test_strings_are_told_apart_by_any_one_byte_and_by_their_length():
    words = ["\0" * at + "a" + "\0" * (size - at) for size in range(26) for at in range(size + 1)]
    for last in words[:60]:  # near the buffer's end, bytes are read one by one
        bounds = offsets_of([len(word) for word in [*words, last]])
        data = np.frombuffer("".join([*words, last]).encode(), np.uint8)
        ids = Spellings(0).number(data, bounds[:-1], bounds[1:])
        assert ids.tolist() == [*range(len(words)), words.index(last)]
