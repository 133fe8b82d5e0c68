import pytest

from scanner.errors import DataError
from scanner.formats.profiles import Profile, format_profile, load_profile
from scanner.hits import Cutoffs

GOOD = 'version = 1\nmodel = "mirscan"\nmin_score = 0.5\n'


@pytest.mark.parametrize(
    "profile",
    [
        Profile("mirscan", "plant", Cutoffs(0.0001, -21.0)),
        Profile('a "odd" \\ näme', None, Cutoffs(top=5), "0a1b2c"),
    ],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_round_trip(tmp_path, profile, encoding, newline):
    path = tmp_path / "species.toml"
    path.write_text(format_profile(profile, ["one\nmin_score = 1"]), encoding, newline=newline)
    assert load_profile(path) == profile


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD.replace("min_score", "min-score"), "unknown key 'min-score'; did you mean min_score"),
        (GOOD + "[cutoffs]\ntop = 1\n", "unknown key 'cutoffs'"),
        (GOOD.replace("0.5", "50"), "min_score must be a number from 0 to 1"),
        (GOOD.replace("0.5", "nan"), "min_score must be"),
        (GOOD.replace("0.5", "true"), "min_score must be"),
        (GOOD.replace("0.5", "0,5"), "line 3"),
        (GOOD + "max_mfe = 20\n", "max_mfe must be a negative number"),
        (GOOD + 'clade = "fungus"\n', "clade must be"),
        (GOOD.replace("= 1", "= 2") + "new_key = 1\n", "version 2 profile"),
        ("version = 1\n", "model is missing"),
        ("", "version is missing"),
        ("# padding\n" * 20_000, "too long"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusals(tmp_path, text, message):
    path = tmp_path / "species.toml"
    path.write_text(text)
    with pytest.raises(DataError, match=message):
        load_profile(path)


@pytest.mark.parametrize(
    ("name", "clade"),
    [("worm", "animal"), ("fly", "animal"), ("human", "animal"), ("Arabidopsis", "plant")],
)
def test_shipped_profiles(name, clade):
    profile = load_profile(name)
    assert (profile.model, profile.clade) == ("mirscan", clade)
    assert 0 < profile.cutoffs.min_score < 1
    assert profile.cutoffs.max_mfe < 0


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(DataError, match=r"no such profile.*fly, human"):
        load_profile("mouse")
