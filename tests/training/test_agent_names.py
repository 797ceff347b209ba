import hashlib
from pathlib import Path

import numpy as np
import pytest
from training_help import first_legal

from pokerzoo.envs import cow_poke_v0, game_spec, israeli_poker_v0
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.names import FactoryName, parse_name, parts_of, pinned_name
from pokerzoo.training.arena import evaluate

SPEC = game_spec("israeli_poker")
GIVEN = {}


def keeping_settings(game_spec, seed, **settings):
    GIVEN.clear()
    GIVEN.update(settings)
    return first_legal


def test_a_factory_takes_settings_and_the_id_has_them_and_their_files(tmp_path):
    weights = tmp_path / "My Model,1.zip"
    weights.write_bytes(b"first")
    name = f"{__name__}:keeping_settings:Path={weights},sizes=[8,4],heat=0.5"
    before = load_agent(name, SPEC).id
    assert {"Path": str(weights), "sizes": [8, 4], "heat": 0.5} == GIVEN
    assert before == f"{name} sha256:{hashlib.sha256(b'first').hexdigest()}"
    weights.write_bytes(b"second")
    assert load_agent(name, SPEC).id != before


def test_a_mixture_keeps_one_member_for_an_episode_and_draws_by_weight():
    played = {"first": [], "last": []}

    class Member:
        def __init__(self, name):
            self.name = name

        def act(self, turns):
            played[self.name] += turns["table"].tolist()
            return turns["action_mask"].argmax(axis=1)

    mixture = load_agent({Member("first"): 3, Member("last"): 1, "greedy": 0}, SPEC)
    evaluate(SPEC, [mixture, "random"], deals=500)
    first, last = (set(tables) for tables in played.values())
    assert not first & last
    assert len(first) + len(last) == 1000
    assert len(first) == pytest.approx(750, abs=50)


def test_a_mixture_draws_again_for_the_next_episode():
    mixture = load_agent({first_legal: 1, "random": 1}, SPEC)
    turn, peaks = israeli_poker_v0.position(seed=0).observe(0), []
    for _ in range(20):
        mixture.reset(np.zeros(1, int))
        peaks.append(mixture.action_probs(turn).max())
        assert mixture.action_probs(turn).max() == peaks[-1]
    assert set(peaks) == {1, 0.2}


def test_a_mixtures_odds_are_its_members_weighed_by_the_moves_so_far():
    mixture = load_agent({first_legal: 1, "mixture:random=2,(mixture:random=1)=5": 1}, SPEC)
    turn = israeli_poker_v0.position(seed=0).observe(0)
    assert mixture.average_probs(turn) == pytest.approx([0.6, 0.1, 0.1, 0.1, 0.1])
    assert mixture.average_probs(turn, [(turn, 0)])[1] == pytest.approx(1 / 6 * 0.2)
    assert mixture.average_probs(turn, [(turn, 3)]) == pytest.approx([0.2] * 5)
    assert load_agent({first_legal: 1}, SPEC).average_probs(turn, [(turn, 3)])[0] == 1


def test_a_mixture_has_a_name_that_loads_it():
    mixture = load_agent("mixture:greedy=3,(search:samples=20)=1", SPEC)
    assert mixture.id == "mixture:(greedy-v0)=0.75,(search-v0:samples=20)=0.25"
    assert load_agent(mixture.id, SPEC).id == mixture.id


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("mixture:greedy=-1,random=2", "weights must be"),
        ("mixture:greedy=0", "not all 0"),
        ("mixture:greedy=much", "weights must be"),
        ("mixture:gredy=1", "did you mean 'greedy'"),
        ({}, "weights must be"),
        ("training_help:make_first_legal:depth=2", "unexpected keyword argument 'depth'"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(name, cause):
    with pytest.raises(ValueError, match=cause):
        load_agent(name, SPEC)


@pytest.mark.parametrize("encoding", ["codes", "planes", "planes_uint8"])
def test_a_member_of_a_mixture_sees_what_it_would_see_alone(encoding):
    seen = []

    def watching(observations, masks):
        seen.append(observations.copy())
        return masks.argmax(axis=1)

    env = cow_poke_v0.batch_env(4, seed=0, encoding=encoding)
    step = env.reset()
    load_agent({watching: 1}, env).act(step)
    assert seen[0].dtype == step.observation.dtype
    assert (seen[0] == step.observation).all()


@pytest.mark.parametrize(
    ("name", "pinned"),
    [
        ("Pretrained", "pretrained-v1"),
        ("pretrained_v0", "pretrained-v0"),
        ("SEARCH", "search-v0:samples=300"),
        ("plan:Samples=9", "plan-v1:agent=(pretrained-v1),samples=9"),
        ("plan:Agent=greedy,model=random", "plan-v1:agent=(greedy-v0),model=(random-v0)"),
        ("mixture:greedy=3,(plan:agent=search)=0.5", None),
        ("training_help:make_first_legal", "training_help:make_first_legal"),
    ],
)
def test_a_pinned_name_has_its_versions_and_loads_the_same_agent(name, pinned):
    written = pinned_name(name, SPEC)
    assert written == (pinned or written) == pinned_name(written, SPEC)
    assert load_agent(written, SPEC).id == load_agent(name, SPEC).id


@pytest.mark.parametrize(
    "path", ["kept/0.npz", "greedy", "a,b=c/x", "O'Brien/x", "1) old/x", "(old/x", "run (2)/x"]
)
def test_pinning_replaces_each_path_however_deep_and_however_odd_the_new_one(path):
    name, asked = "mixture:runs/a=1,(plan:agent=(mixture:b.npz=1,greedy=1),model=runs/c)=1", []
    pinned = pinned_name(name, SPEC, lambda old: asked.append(old) or path)
    assert asked == [Path("runs/a"), Path("b.npz"), Path("runs/c")]
    assert [part for part in parts_of(pinned, SPEC) if isinstance(part, Path)] == [Path(path)] * 3


def test_a_built_in_comes_before_a_file_and_a_file_before_a_factory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert parse_name("my:own:depth=2", SPEC) == FactoryName("my", "own", {"depth": 2})
    for name in ("greedy", "my:own"):
        Path(name).touch()
    assert parse_name("greedy", SPEC) == ("greedy", 0, {})
    assert parse_name(Path("greedy"), SPEC) == Path("greedy")
    assert parse_name("my:own", SPEC) == Path("my:own")
