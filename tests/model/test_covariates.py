"""A formula's columns against patsy and NumPy, and what each column is said to stand for."""

import formulaic
import numpy as np
import pandas as pd
import patsy
import pytest

import connote as cn
from connote.model import expressions
from connote.model.formula import Covariates, RightSide

N = 120
_random = np.random.default_rng(0)
META = pd.DataFrame(
    {
        "party": _random.choice(["D", "G", "R"], N),
        "region": _random.choice(["north", "south"], N),
        "year": _random.integers(1950, 2020, N),
        "gdp": _random.integers(10**10, 10**13, N),
        "people": _random.integers(10**7, 10**9, N),
        "share": _random.uniform(0.1, 2, N),
        "code": _random.integers(1, 4, N),
        "female": _random.random(N) < 0.5,
        "date": pd.Timestamp("2000-01-01") + pd.to_timedelta(_random.integers(0, 4000, N), "D"),
        "vote %": _random.normal(40, 5, N),
        "vote #": _random.normal(9000, 900, N),
        "vote % won": _random.normal(size=N),
        "voter's age": _random.normal(50, 9, N),
        "Turnout [%]": _random.normal(60, 5, N),
        "Time: year": _random.choice(["a]:b", "c"], N),
        "class": _random.choice(["middle", "working"], N),
        "scale": _random.normal(size=N),
        "party.size": _random.uniform(1, 2, N),
    }
)
GDP, SHARE, YEAR = (META[name].to_numpy(float) for name in ("gdp", "share", "year"))


def covariates(text, meta=META):
    return Covariates(RightSide(text, meta.columns), meta)


def standard(name):
    return (META[name] - META[name].mean()) / META[name].std()


BY_HAND = {
    **{
        f"{prefix}{name}(share)": getattr(np, name)(SHARE)
        for name in ("log", "log2", "log10", "log1p", "exp", "sqrt")
        for prefix in ("", "np.")
    },
    "abs(share - 1)": abs(SHARE - 1),
    "np.abs(share - 1)": abs(SHARE - 1),
    "I(gdp**2)": GDP**2,
    "I(gdp^2)": GDP**2,
    "I(gdp**-1)": 1 / GDP,
    "I(gdp * people)": GDP * META["people"],
    "gdp:people": GDP * META["people"],
    "I(gdp):I(people)": GDP * META["people"],
    "I(year // 10 % 3)": YEAR // 10 % 3,
    "log(gdp**3)": 3 * np.log(GDP),
    "log1p(female)": np.log(2) * META["female"],
    "I(-female)": -1.0 * META["female"],
    "I(female + (year > 1980))": 1.0 * META["female"] + (YEAR > 1980),
    "I(~female & (party == 'R') | (year < 1960))": (
        ~META["female"] & (META["party"] == "R") | (YEAR < 1960)
    ),
    "center(gdp)": GDP - GDP.mean(),
    "scale(gdp)": standard("gdp"),
    "scale(gdp, center=False)": GDP / np.sqrt(GDP @ GDP / (N - 1)),
    "poly(gdp, 2, raw=True)": np.c_[GDP, GDP**2],
    "scale(`vote %`) + scale(`vote #`)": np.c_[standard("vote %"), standard("vote #")],
    "I(`vote % won` + `vote %`)": META["vote % won"] + META["vote %"],
    "scale(`voter's age`) + scale(scale)": np.c_[standard("voter's age"), standard("scale")],
    "C(class) + log(party.size)": np.c_[META["class"] == "working", np.log(META["party.size"])],
}
IN_PATSY = {
    "standardize(gdp)": "standardize(gdp)",
    "bs(year, df=5)": "bs(year, df=5)",
    "bs(year, knots=[1970, 2000], degree=1)": "bs(year, knots=[1970, 2000], degree=1)",
    "cr(year, df=3)": "cr(year, df=3, constraints='center')",
    "cs(year, knots=[1980])": "cr(year, knots=[1980], constraints='center')",
    "cc(year, df=4)": "cc(year, df=4, constraints='center')",
    "C(party, contr.treatment('G'))": "C(party, Treatment('G'))",
    "C(party, Treatment('R'))": "C(party, Treatment('R'))",
    "C(code, levels=[3, 1, 2])": "C(code, levels=[3, 1, 2])",
    **{
        f"C(party, {ours})": f"C(party, {coding})"
        for coding in ("Sum", "Helmert", "Diff", "Poly")
        for ours in (coding, f"contr.{coding.lower()}")
    },
}


@pytest.mark.parametrize("text", [*BY_HAND, *IN_PATSY])
def test_columns_equal_an_oracles_for_these_rows_and_for_new_ones(text):
    ours = covariates(text)
    if text in BY_HAND:
        expected = np.asarray(BY_HAND[text], float).reshape(N, -1)
    else:
        expected = np.asarray(patsy.dmatrix(IN_PATSY[text], META))[:, 1:]
    np.testing.assert_allclose(ours.matrix, expected, rtol=1e-9, atol=1e-9 * min(1, expected.std()))
    np.testing.assert_allclose(ours.encode(ours.frame[:2]), ours.matrix[:2])
    assert len(ours.coefficients) == expected.shape[1]
    scaled = np.c_[np.ones(N), ours.matrix / abs(ours.matrix).max(axis=0)]
    assert np.linalg.matrix_rank(scaled) == scaled.shape[1]


def test_poly_is_the_orthonormal_basis_of_the_powers():
    expected = np.linalg.qr(np.vander(YEAR - YEAR.mean(), 4, increasing=True))[0][:, 1:]
    np.testing.assert_allclose(abs(covariates("poly(year, 3)").matrix), abs(expected), atol=1e-9)


def test_every_allowed_function_has_an_oracle():
    tested = " ".join([*BY_HAND, *IN_PATSY])
    assert [name for name in expressions._FUNCTIONS if f"{name}(" not in tested] == []
    assert [name for name in expressions._CONTRASTS if name not in tested] == []


@pytest.mark.parametrize(
    "text",
    [
        "party * region * year",
        "party:region",
        "party:year + female",
        "party / C(code)",
        "bs(year, df=4):party + poly(share, 2)",
        "bs(year, df=5, include_intercept=True)",
        "C(party, contr.sum) * C(code, contr.poly)",
        "C(year // 10 * 10) + I(party) + C(female)",
        "`Time: year` * `Turnout [%]` + scale(`vote %`)",
    ],
)
def test_each_name_is_formulaics_for_the_same_column(text):
    ours, theirs = covariates(text), formulaic.model_matrix(text, META.drop(columns="scale"))
    assert ours.names == list(theirs.columns[1:])
    assert list(ours.terms) == list(map(str, theirs.model_spec.terms[1:]))
    np.testing.assert_allclose(ours.matrix, theirs.to_numpy(float)[:, 1:])


def test_parts_rebuild_their_column():
    design = covariates("C(party, contr.treatment('G')) * C(code) * share + region:`Time: year`")
    for coefficient, column in zip(design.coefficients, design.matrix.T, strict=True):
        factors = [
            META[part.column] if part.level is None else META[part.column] == part.level
            for part in coefficient.parts
        ]
        np.testing.assert_allclose(np.prod(np.array(factors, float), axis=0), column)


@pytest.mark.parametrize(
    ("text", "label", "unit"),
    [
        ("Party", "Party: R vs D", ""),
        ("C(party, contr.treatment('R'))", "party: G vs R", ""),
        ("C(party, contr.sum)", "party: G (sum coding)", ""),
        ("female", "female: True vs False", ""),
        ("I(year >= 1980)", "year >= 1980", ""),
        ("year", "year", "per 1 year"),
        ("date", "date (per year)", "per year of date"),
        ("I(code)", "code", "per 1 code"),
        ("scale(gdp)", "gdp (per standard deviation)", "per standard deviation of gdp"),
        ("scale(gdp, scale=False)", "scale(gdp, scale=False)", "per 1 scale(gdp, scale=False)"),
        ("center(log(gdp))", "log(gdp)", "per 1 log(gdp)"),
        ("cr(year, df=3)", "year (spline 3)", ""),
        ("region * year", "region: south vs north × year", "per 1 year"),
        ("region:year", "region: south × year", "per 1 year"),
        ("`Turnout [%]`", "Turnout [%]", "per 1 Turnout [%]"),
        ("`Time: year`", "Time: year: c vs a]:b", ""),
    ],
)
def test_labels_and_units(text, label, unit):
    last = covariates(text).coefficients[-1]
    assert (last.label, last.unit) == (label, unit)


def test_each_term_knows_its_columns():
    assert covariates("Party * I(gdp / people)").term_columns == {
        "Party": ["party"],
        "I(gdp / people)": ["gdp", "people"],
        "Party:I(gdp / people)": ["party", "gdp", "people"],
    }


@pytest.mark.parametrize("codes", [[1, 2, 3], [-1.0, 0.0, 1.0], [100, 200, 328], range(12)])
@pytest.mark.parametrize("text", ["`party id`", "region * `party id`"])
def test_a_few_small_whole_numbers_are_asked_about(codes, text):
    meta = META.assign(**{"party id": np.resize(list(codes), N)})
    with pytest.raises(cn.ConnoteError, match=r"C\(`party id`\).*I\(`party id`\)"):
        covariates(text, meta)
    assert covariates("C(`party id`)", meta).matrix.shape[1] == len(codes) - 1
    assert covariates("I(`party id`)", meta).matrix[:, 0].tolist() == meta["party id"].tolist()


@pytest.mark.parametrize("values", [[1, 2], [2001, 2002, 2003], [0.5, 1, 2], range(13)])
def test_other_numbers_are_slopes(values):
    assert covariates("x", META.assign(x=np.resize(list(values), N))).names == ["x"]


def test_a_column_used_as_a_number_elsewhere_is_not_asked_about():
    assert covariates("code + I(code**2)").names == ["code", "I(code ** 2)"]


@pytest.mark.parametrize(
    ("text", "effects"),
    [
        ("share | region^year", [["region", "year"]]),
        ("share | region ^ `Time: year`^code", [["region", "Time: year", "code"]]),
        ("(share + gdp)^2 | C(party) + region^year", [["party"], ["region", "year"]]),
    ],
)
def test_effects_as_fixest_writes_them(text, effects):
    assert RightSide(text, META.columns).effects == effects


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("share | I(year // 10)", "a fixed effect is a column"),
        ("2:share", "names no column"),
        ("scale()", "may hold only"),
        ("mean(`vote %`)", "cannot hold 'mean\\(`vote %`\\)'"),
        ("C(party, contr.treatment('X'))", "not among the provided levels"),
        ("log(party)", "Cannot use the formula 'log\\(party\\)'"),
        ("party +* year", "Cannot use the formula"),
    ],
)
def test_messages_show_the_formula_as_typed(text, message):
    with pytest.raises(cn.ConnoteError, match=message) as raised:
        covariates(text)
    assert "_column_" not in str(raised.value) and "_as_float" not in str(raised.value)
