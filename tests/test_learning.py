from dataclasses import replace
from itertools import product

from focus.evaluation.objective import Objective
from focus.learning import ENOUGH_PROGRAMS, GOOD_SHARE, NEIGHBOURS, gains, good_recipes, learn
from focus.recipe import Evaluation, Outcome, Space
from focus.store.archive import read_archives, write_archive
from focus.store.records import History, Subject

SPEED = Objective.parse("speed")
SPACE = Space(("a", "b", "c", "d"), 5)


def subject(name, place, **changes):
    features = {"x": place, "y": place % 2}
    plain = Subject(
        *(name, name, f"digest of {name}", "au1500", "llvm", "speed", features),
        *(f"key of {name}", "clang", "-O3", {"speed": 1000, "size": 100}),
    )
    return replace(plain, **changes)


def history(about, *costs):
    evaluations = [
        Evaluation(tuple(recipe), Outcome.OK, {"speed": cost, "size": 100})
        for recipe, cost in costs
    ]
    return History(about, lambda: [*evaluations, Evaluation(("d",), Outcome.WRONG_OUTPUT)])


def row(count):
    return [history(subject(f"p{n}", 10 * n), ("a", 500)) for n in range(count)]


def teachers(about, histories, **options):
    return [t.program for t in learn(about, histories, SPEED, SPACE, **options).teachers]


def good_in(found):
    return [*good_recipes(dict(gains(found, SPEED)), SPACE)]


def test_good_is_a_share_of_the_programs_best_gain():
    edge = 1000 / 2**GOOD_SHARE
    found = history(subject("p", 0), ("a", 500), ("b", edge - 1), ("c", edge + 1))
    assert good_in(found) == [("a",), ("b",)]


def test_good_recipes_keep_only_the_steps_that_earned_the_gain():
    recipes = product("abcd", repeat=3)
    costs = [(r, 1000 - 300 * ("a" in r) - 200 * ("c" in r) - ("b" in r)) for r in recipes]
    good = good_in(history(subject("p", 0), *costs))
    assert {frozenset(recipe) for recipe in good} == {frozenset("ac")}


def test_steps_that_the_space_lacks_are_skipped():
    found = history(subject("p", 0), ("xay", 500), ("x", 500))
    assert good_in(found) == [("a",)]


def test_the_nearest_programs_that_gained_teach_and_the_nearer_count_more():
    histories = [*row(NEIGHBOURS + 6), history(subject("flat", 1), ("a", 1000))]
    lesson = learn(subject("new", 1.5), histories, SPEED, SPACE)
    assert [teacher.program for teacher in lesson.teachers] == [f"p{n}" for n in range(NEIGHBOURS)]
    assert lesson.teachers[0].weight > lesson.teachers[-1].weight
    assert abs(sum(example.weight for example in lesson.examples) - 1) < 1e-9
    assert not lesson.seen


def test_holding_out_hides_the_program_its_family_and_its_copies():
    mine = subject("fir", 3)
    related = [mine, subject("fir_32", 4, family="fir"), subject("copy", 3)]
    histories = [*row(2), *(history(about, ("b", 500)) for about in related)]
    assert teachers(mine, histories)[0] == "fir"
    assert learn(mine, histories, SPEED, SPACE).seen
    assert sorted(teachers(mine, histories, held_out=True)) == ["p0", "p1"]


def test_another_target_stands_in_only_while_programs_are_few():
    board = subject("new", 0.5, target="board")
    own = [
        history(subject(f"b{n}", 900 + n, target="board"), ("b", 500))
        for n in range(ENOUGH_PROGRAMS)
    ]
    borrowed = learn(board, row(9), SPEED, SPACE)
    assert borrowed.teachers
    assert "speed on au1500" in borrowed.notes[0]
    assert all(name.startswith("b") for name in teachers(board, row(9) + own))
    assert "blind" in learn(replace(board, toolchain="cl6x"), row(9), SPEED, SPACE).notes[0]


def test_an_archive_holds_all_that_a_model_learns_from(tmp_path):
    written = history(subject("é", 1), ("ab", 500), ("c", 900))
    write_archive(written, tmp_path)
    (read,) = read_archives(tmp_path)
    assert (read.subject, read.evaluations()) == (written.subject, written.evaluations())
