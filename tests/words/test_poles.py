import pytest

import connote as cn


def test_poles_from_a_file_as_a_german_spreadsheet_saves_it(tmp_path):
    file = tmp_path / "norms.csv"
    file.write_text("Word;Valence;SD\njoy;8,2;1,0\nlust;7,5;2,4\ndesk;5,1;1,1\nnull;2,5;1,2\n")
    assert cn.valence_poles(file) == (["joy", "lust"], ["null"])
    assert cn.valence_poles(file, sd="sd") == (["joy"], ["null"])


def test_another_scale_is_named():
    with pytest.raises(cn.ConnoteError, match=r"runs from 0\.1 to 0\.9"):
        cn.valence_poles({"word": ["joy", "pain"], "valence": [0.9, 0.1]})
