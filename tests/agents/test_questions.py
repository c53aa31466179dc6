import pytest

from hinterland.agents.questions import goal_questions


@pytest.mark.parametrize(
    ("goal", "things"),
    [
        ("Find the well.", ["a well"]),
        ("walk up to the old oak", ["an old oak"]),
        ("Find a tower, a well or a campfire!", ["a tower", "a well", "a campfire"]),
        ("Explore, and look for water. Be quick.", ["water"]),
        ("Go to the tower, not the well.", ["a tower"]),
        ("Find the\n  well, then come home", ["a well"]),
    ],
)
def test_the_things_sought_are_asked_for_by_name(goal, things):
    assert goal_questions(goal) == [f"Is there {thing} in this image?" for thing in things]


@pytest.mark.parametrize("goal", ["I am thirsty.", "Find out who lives here.", "Trouve le puits."])
def test_any_other_goal_is_quoted_whole(goal):
    (question,) = goal_questions(goal)
    assert goal in question
