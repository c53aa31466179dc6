import pytest

from hinterland.agents.goals import Find, Home, Point, Roam, steps_of

WELL = Find(("a well",))


@pytest.mark.parametrize(
    ("goal", "steps"),
    [
        ("Find the well.", [WELL]),
        ("walk up to the old oak", [Find(("an old oak",))]),
        ("Find a tower, a well or a campfire!", [Find(("a tower", "a well", "a campfire"))]),
        ("Explore, and look for water. Be quick.", [Find(("water",))]),
        ("Go to the tower, not the well.", [Find(("a tower",))]),
        ("Find the\n  well, then come home", [WELL, Home()]),
        ("FIND the well and return.", [WELL, Home()]),
        ("Find the well; go back to where you started.", [WELL, Home()]),
        ("Find the well, then the tower.", [WELL, Find(("a tower",))]),
        ("Find the well and then find your way home.", [WELL, Home()]),
        ("Find the well, then keep exploring.", [WELL, Roam()]),
        ("Explore, then come home.", [Roam(100), Home()]),
        ("Walk 1.5 km. Then point to place 3.", [Roam(1500), Point(3)]),
        ("Wander for 1,200 metres, then point at home", [Roam(1200), Point(0)]),
    ],
)
def test_a_goal_is_read_as_steps(goal, steps):
    assert steps_of(goal) == steps


@pytest.mark.parametrize("goal", ["I am thirsty.", "Find out who lives here.", "Trouve le puits."])
def test_any_other_goal_is_left_whole_to_the_model(goal):
    assert steps_of(goal) == [Roam(toward=goal)]
