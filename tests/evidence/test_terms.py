"""What each term promises, on made-up candidates and under the weights that a fit starts from."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scanner.errors import DataError
from scanner.evidence.cluster import best_neighbours
from scanner.evidence.paralogues import describe_guides
from scanner.evidence.scorer import CANDIDATE, TERMS, Scorer, by_heading
from scanner.evidence.term import Inputs, chance_of, total
from scanner.evidence.traits import TRAITS
from scanner.genome.pieces import Part
from scanner.genome.readers import genome_from_records
from scanner.models.files import load_model
from scanner.models.model import reweighted
from scanner.sequences import A, U
from scanner.train.recipe.settings import FIRST_GUESS, SELF_CALIBRATION

WEIGHTS = {**FIRST_GUESS["animal"], **SELF_CALIBRATION["animal"]}
APART = 5000  # nt; too far for neighbours
SURE = {"family": 0, "anchor": 20, "other": 15, "rest": 10, "match": 2, "widespread": True}
STACK = {"depth": 60, "star": 5, "length": 22, "first": U, "places": 1, "rivals": 1}


@pytest.fixture(scope="module")
def inputs():
    """Two lineages of two species: one has the families 0 to 9, and the other 10 to 19."""
    model = load_model("mirscan").animal
    repertoires = np.repeat(np.eye(2, dtype=np.uint8), 2, axis=0).repeat(10, axis=1)
    model = replace(model, families=replace(model.families, repertoires=repertoires))
    with genome_from_records([("a", "A" * 50_000), ("b", "A" * 50_000)]) as genome:
        yield Inputs(Part.whole(genome), model, genome.bases)


@cache
def term(name):
    return next(x for x in Scorer(WEIGHTS).terms if x.name == name)


def table(*rows):
    """Ordinary candidates far apart, each with the changes of its row."""
    found = np.zeros(len(rows), CANDIDATE)
    plain = {"family": -1, "anchor": -10, "match": -1, "variety": 1, "copies": 1, "stability": 0.5}
    for k, row in enumerate(rows):
        for name, value in (plain | {"start": APART * k, "arms": (9, 31, 46, 68)} | row).items():
            (found if name in CANDIDATE.names else found["pile"])[name][k] = value
    found["end"] = found["start"] + 80
    return found


def odds(name, rows, inputs=None, **earlier):
    """The term's odds, after the local terms that come before it and whatever is given."""
    candidates, before = table(*rows), [x.name for x in TERMS[: TERMS.index(type(term(name)))]]
    terms = {k: x for k, x in Scorer(WEIGHTS).by_term(candidates).items() if k in before}
    return term(name).odds(candidates, terms | {k: np.array(x) for k, x in earlier.items()}, inputs)


def random_table(seed, count=400):
    rng, found = np.random.default_rng(seed), table(*[{}] * count)
    found["start"] = np.sort(rng.integers(99_000, size=count))
    found["end"], found["reverse"] = found["start"] + 80, rng.random(count) < 0.5
    found["gate"], found["logit"] = rng.normal(0, 1.5, (2, count))
    found["family"], found["anchor"] = rng.integers(10, size=count), rng.normal(2, 9, count)
    found["match"], found["widespread"] = found["anchor"] / 14, rng.random(count) < 0.5
    found["traits"] = rng.normal(size=(count, len(TRAITS)))
    found["seed"] = rng.integers(4**7, size=count)
    return found


def test_terms_have_names_and_columns_of_their_own():
    columns = [name for x in TERMS for name in x.columns]
    assert len(set(columns)) == len(columns)
    assert sorted(x.name for x in TERMS) == sorted(WEIGHTS)


def test_the_headings_add_up_to_the_score_and_leave_out_an_absent_input(inputs):
    candidates, scorer = random_table(0), Scorer(WEIGHTS)
    headings = by_heading(scorer.by_term(candidates, inputs), inputs)
    assert list(headings) == ["hairpin", "family", "repeat", "cluster"]
    assert total(headings) == pytest.approx(scorer.odds(candidates, inputs))


def test_a_term_without_weights_adds_nothing_and_an_unknown_one_is_refused(inputs):
    odds = Scorer({"hairpin": WEIGHTS["hairpin"]}).by_term(random_table(0), inputs)
    headings = by_heading(odds, inputs)
    assert [name for name, x in headings.items() if x.any()] == ["hairpin"]
    with pytest.raises(DataError, match=r"conservation.*upgrade"):
        Scorer({**WEIGHTS, "conservation": {}}).odds(table({}))


@pytest.mark.parametrize("seed", range(3))
def test_no_term_adds_more_than_a_chunk_allowed_for(inputs, seed):
    candidates, scorer = random_table(seed), Scorer(FIRST_GUESS["animal"])
    terms = scorer.by_term(candidates, inputs)
    for name in "lineage", "cluster":
        assert terms[name].max() > 0.3
        assert (terms[name] <= term(name).most(candidates) + 0.2).all()


@pytest.mark.parametrize("count", [0, 1, 2])
def test_the_fewest_candidates_have_scores(inputs, count):
    found = Scorer(WEIGHTS).odds(random_table(0, count), inputs)
    assert found.shape == (count,) and np.isfinite(found).all()


def test_a_hairpin_gains_from_the_networks_and_from_stability_up_to_a_point():
    rows = [{}, {"gate": 1}, {"logit": 1}, {"arms": (9, 31, 246, 268)}]
    rows += [{"stability": x} for x in (0.2, 0.6, 0.9)]
    plain, gate, logit, long, weak, stable, more = odds("hairpin", rows)
    assert max(weak, long) < plain < min(gate, logit, stable) and stable == more


def test_each_trait_has_the_weight_of_its_name():
    weights = reweighted(WEIGHTS, "traits", **{x: k for k, x in enumerate(TRAITS)})
    candidates = table(*({"traits": row} for row in np.eye(len(TRAITS))))
    assert Scorer(weights).by_term(candidates)["traits"].tolist() == list(range(len(TRAITS)))


def test_a_family_never_costs_and_a_transposon_never_gains():
    rows = [{}, SURE | {"anchor": 3, "other": 0}, SURE | {"widespread": False}, SURE]
    new, seed, rare, common, perfect, mobile = odds(
        "family", [*rows, SURE | {"anchor": 999}, SURE | {"mobile": True}]
    )
    assert mobile < -3 and 0 <= new < 0.01
    assert 1 < seed < rare < common < perfect < WEIGHTS["family"]["most_widespread"] + 0.01


@pytest.mark.parametrize("mark", [{"excess": 3}, {"tandem": 0.8}, {"variety": 0.4}])
def test_a_repeat_pays_unless_it_is_surely_of_a_widespread_family(mark):
    plain, new, rare, common = odds(
        "repeat", [{}, mark, SURE | mark | {"widespread": False}, SURE | mark]
    )
    assert plain == pytest.approx(0, abs=1e-9)
    assert new == pytest.approx(rare) and new < -3 and new / 5 < common < 0


def test_no_reads_cost_little_and_a_clean_stack_gains_much():
    silent, clean = odds("reads", [{}, STACK])
    assert -1 < silent <= 0 and clean > 6
    assert term("reads").insists(np.array([silent, 20])).tolist() == [False, True]
    assert term("reads").most(table({}, {"stacked": True})).tolist() == [0, np.inf]


@pytest.mark.parametrize(
    "flaw",
    [
        *({name: 200} for name in ("ragged", "stray", "long", "antisense", "crowd", "rivals")),
        {"depth": 1},
        {"star": 0},
        {"length": 19},
        {"length": 25},
        {"first": A},
        {"places": 30},
        {"cuts": (-6, 0)},
    ],
    ids=str,
)
def test_a_stack_loses_by_whatever_dicer_does_not_leave(flaw):
    clean, flawed = odds("reads", [STACK, STACK | flaw])
    assert flawed < clean - 0.5


def test_depth_alone_is_worth_no_more_in_a_deep_library():
    shallow, deep = odds("reads", [STACK | {"depth": x, "star": x / 10} for x in (1e3, 1e6)])
    assert deep == pytest.approx(shallow)


def test_a_lineage_favours_its_own_families(inputs):
    faint = SURE | {"anchor": 3, "other": 0, "match": 0.2}
    sure = [SURE | {"family": k} for k in range(8)]
    own, foreign, new = odds(
        "lineage", [faint | {"family": 9}, faint | {"family": 19}, {}, *sure], inputs
    )[:3]
    assert own > 0.3 and foreign < -0.3 and abs(new) < 0.01


def test_a_seed_is_vouched_for_by_a_paralogue_and_not_by_a_copy():
    codes = np.random.default_rng(0).integers(4, size=(4, 80), dtype=np.uint8)
    codes[1, 9:31], codes[2] = codes[0, 9:31], codes[0]
    candidates = table(*[{}] * 4)
    describe_guides(candidates, codes.ravel(), candidates["arms"] + 80 * np.arange(4)[:, None])
    earlier = {"hairpin": np.array([5.0, -5, -5, -5]), "family": np.zeros(4)}
    gene, paralogue, copy, stranger = term("paralogue").odds(candidates, earlier, None)
    assert paralogue > 2 and gene == copy == stranger == 0


def test_a_neighbour_helps_on_its_own_strand_of_its_own_record(inputs):
    def gain(start, reverse=False, gene=8):
        rows = [{"start": 49_000}, {"start": start, "reverse": reverse}]
        return odds("cluster", rows, inputs, hairpin=[gene, -5])[1]

    assert gain(49_500) > 2 and gain(49_500, gene=-2) < 0.3
    assert gain(49_500, reverse=True) == gain(49_010) == gain(50_100) == 0


@settings(max_examples=40, derandomize=True, deadline=None)
@given(seed=st.integers(0, 999), reach=st.integers(0, 300))
def test_the_best_neighbour_is_that_of_a_plain_search(seed, reach):
    rng = np.random.default_rng(seed)
    starts, strands, chance = (
        np.sort(rng.integers(2000, size=30)),
        rng.integers(2, size=30),
        rng.random(30),
    )
    ends = starts + rng.integers(40, 400, 30)
    shared = np.minimum.outer(ends, ends) - np.maximum.outer(starts, starts)
    near = (shared >= -reach) & (3 * shared < np.minimum.outer(ends - starts, ends - starts))
    expected = (chance * near * np.equal.outer(strands, strands)).max(axis=1)
    assert best_neighbours(starts, ends, strands, chance, reach).tolist() == expected.tolist()


def test_adaptation_favours_what_the_genomes_own_genes_share_and_adds_no_chance():
    rng, candidates = np.random.default_rng(0), table(*[{}] * 600)
    candidates["traits"] = rng.normal(size=(600, len(TRAITS)))
    marked = candidates["traits"][:, 0] > 1
    expressed = marked & (rng.random(600) < 0.4)
    earlier = {"hairpin": np.full(600, -3.0), "reads": np.where(expressed, 9.0, -0.7)}
    change = term("adaptation").odds(candidates, earlier, None)
    assert change[marked & ~expressed].mean() > change[~marked].mean() + 1
    assert chance_of(change - 3).sum() == pytest.approx(600 * chance_of(-3), rel=0.01)
    candidates["match"][expressed] = 2
    assert not term("adaptation").odds(candidates, earlier, None).any()


def test_density_expects_more_new_genes_where_known_families_have_drifted(inputs):
    def change(members, count=3000):
        rows = [SURE | members] * 40 + [{}] * count
        hairpin = [0.0] * 40 + [-5.0] * count
        return odds("density", rows, replace(inputs, scanned=10**8), hairpin=hairpin)[[0, -1]]

    (sure, familiar), (_, foreign) = change({}), change({"match": 0.5})
    assert familiar < -0.5 < 0.5 < foreign and abs(sure) < 0.01
    assert change({}, count=9000)[1] < familiar - 0.5
