import contextlib
import itertools
from collections import UserList

import numpy as np
import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from pokerzoo.envs import game_spec
from pokerzoo.envs.endgames import ENDGAMES
from pokerzoo.training.selfplay import Algorithm, register_algorithm
from pokerzoo.training.selfplay.config import TrainConfig, load_config, shipped_configs

TEXT = 'game = "cow-poke"  # café\n\ntotal_steps = 1e6\n\n[options]\nlimit = "no-limit"\n'


@register_algorithm("plain")
class Plain(Algorithm):
    def learn(self, rollout, steps):
        return {}


@pytest.mark.parametrize("name", shipped_configs())
def test_a_shipped_recipe_survives_being_saved(name, tmp_path):
    (tmp_path / "saved.toml").write_text(load_config(name).to_toml())
    assert load_config(tmp_path / "saved.toml") == load_config(name)


def test_the_recipes_that_name_mirror_descent_have_its_term():
    recipes = [each for each in map(load_config, shipped_configs()) if each.algorithm == "mmd"]
    assert recipes
    assert all(min(recipe.proximity) > 0 for recipe in recipes)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "my récipe.toml"
    path.write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    config = load_config(path)
    assert (config.game, config.total_steps) == ("cow_poke_v0", 1_000_000)
    assert config.specs()[0].options.limit == "no_limit"


def test_settings_reach_keys_options_and_opponents():
    changes = ["seed=1_000", "options.stack=50,60", "opponents.greedy=0.25", "entropy=0.1"]
    config = load_config("cow-poke", changes)
    assert (config.seed, config.entropy) == (1000, (0.1, 0.1))
    assert config.specs()[0].options.stack == (50, 60)
    assert config.opponents == {**load_config("cow_poke").opponents, "greedy": 0.25}
    assert load_config("israeli_poker", ["options.wild_ranks=23"]).options == {"wild_ranks": "23"}


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("total_step=5", "unknown key 'total_step': did you mean 'total_steps'"),
        ("total_steps=1.5", "total_steps: it must be a whole number"),
        ("total_steps=true", "total_steps: it must be a whole number"),
        ("gamma=nan", "gamma: "),
        ("learning_rate=fast", "learning_rate: .*'fast'"),
        ("options.limt=pot", "did you mean 'limit'"),
        ("slot_width=1e9", "slot_width must .* to 1,024"),
        ("architecture=afterstate", "did you mean 'afterstates'"),
        ("opponents={self=0}", "at least one share"),
        ("rollout_steps=16000", "at most 4,194,304"),
        ("format=3", "upgrade"),
        ("game=chess", "unknown game"),
    ],
)
def test_a_bad_value_is_refused_by_name(setting, cause):
    with pytest.raises(ValueError, match=f"^cow_poke: .*{cause}"):
        load_config("cow_poke", [setting])


def test_bad_toml_is_refused_by_line(tmp_path):
    (tmp_path / "bad.toml").write_text('game = "cow_poke"\nseed = = 1\n')
    with pytest.raises(ValueError, match=r"bad.toml: not valid TOML.*line 2"):
        load_config(tmp_path / "bad.toml")


@settings(max_examples=300)
@given(
    st.sampled_from(
        [
            *TrainConfig.model_fields,
            "slot_width",
            "network.x",
            "options.stack",
            "options.limit",
            "opponents.x",
        ]
    ),
    st.text('0123456789e.-[]{}=,"ainf', max_size=8) | st.sampled_from(["1979-05-27", "[{a=1}]"]),
)
def test_any_setting_gives_a_config_or_a_value_error(key, value):
    with contextlib.suppress(ValueError):
        assert load_config("cow_poke", [f"{key}={value}"]).to_toml()


def test_numpy_values_and_paths_are_taken_anywhere(tmp_path):
    changes = {
        "slot_width": np.int64(8),
        "critic": np.True_,
        "init": tmp_path,
        "panel": (tmp_path,),
    }
    changes |= {
        "learning_rate": np.array([0.5, 0], np.float32),
        "opponents": {tmp_path: np.int8(1)},
    }
    changes |= {"tables": [{"stack": np.array([30, 40])}], "options": {"limit": np.str_("pot")}}
    config = load_config("cow_poke").replace(**changes)
    (tmp_path / "saved.toml").write_text(config.to_toml())
    assert load_config(tmp_path / "saved.toml") == config
    assert (config.learning_rate, config.opponents) == ((0.5, 0), {str(tmp_path): 1})


def test_a_config_shares_no_table_with_its_maker():
    tables = [{"stack": [30, 40]}]
    config = TrainConfig(game="cow_poke", tables=tables)
    tables[0]["stack"][0] = 1
    config.replace(seed=1).tables[0].clear()
    assert config.tables == [{"stack": [30, 40]}]


def test_choices_are_taken_in_any_case():
    spelled = [
        "optimizer=Muon",
        "learn_from=One-Seat",
        "algorithm=PPO",
        "architecture=MLP",
        "device=CPU",
    ]
    plain = [each.lower().replace("-", "_") for each in spelled]
    assert load_config("cow_poke", spelled) == load_config("cow_poke", plain)


@pytest.mark.parametrize(
    ("switch", "setting"),
    [
        *(
            ("algorithm=column_td", each)
            for each in ("critic=false", "optimizer=muon", "entropy=1")
        ),
        *(("algorithm=plain", each) for each in ("magnet=5", "proximity=5", "target_kl=0.1")),
        ("algorithm=plain", "hyperparameters.rate=1"),
        ("architecture=mlp", "slot_width=8"),
        ("architecture=cards", "network.table_width=8"),
    ],
)
def test_a_setting_that_nothing_reads_is_refused_and_not_stored(switch, setting, tmp_path):
    key = setting.partition("=")[0].rpartition(".")[2]
    stored = load_config("israeli_poker", [switch]).to_toml()
    assert f"\n{key} =" not in stored
    (tmp_path / "stored.toml").write_text(stored)
    for source, changes in (
        ("israeli_poker", [switch, setting]),
        (tmp_path / "stored.toml", [setting]),
    ):
        with pytest.raises(ValueError, match=key):
            load_config(source, changes)


def test_a_switch_keeps_what_both_read():
    config = load_config("israeli_poker", ["architecture=afterstates", "algorithm=plain"])
    assert (config.slot_width, config.minibatch) == (32, 2048)
    assert load_config("israeli_poker_long_v1", ["algorithm=ppo", "magnet=1"]).magnet == (1, 1)


def test_a_stored_config_of_format_1_loses_only_what_was_ignored(tmp_path):
    text = (
        'game = "israeli_poker"\nalgorithm = "column_td"\narchitecture = "israeli_poker_search"\n'
    )
    text += "epochs = 3\ncritic = false\nslot_width = 48\n"
    (tmp_path / "old.toml").write_text(f"format = 1\n{text}")
    (tmp_path / "new.toml").write_text(text)
    assert load_config(tmp_path / "old.toml").epochs == 3
    with pytest.raises(ValueError, match="'column_td' does not read critic"):
        load_config(tmp_path / "new.toml")


@pytest.mark.parametrize("name", [*ENDGAMES, "cow_poke_v0", "Israeli-Poker-v0"])
def test_every_named_game_has_a_recipe(name):
    assert load_config(name).specs() == [game_spec(name)]


@pytest.mark.parametrize(
    ("algorithm", "key", "value"),
    [
        ("mmd", "magnet", (0.7, 0.7)),
        ("mmd", "proximity", (0, 0)),
        ("psro", "entropy", (0.01, 0.01)),
        ("nfsp", "averaging", 0.5),
        ("descent", "opponents", {"self": 3, "greedy": 1}),
    ],
)
def test_a_change_of_algorithm_keeps_the_users_own_values(algorithm, key, value, tmp_path):
    values = {"game": "cow_poke", key: value}
    (tmp_path / "mine.toml").write_text(tomli_w.dumps(values))
    for config in (
        load_config(tmp_path / "mine.toml", [f"algorithm={algorithm}"]),
        load_config(tmp_path / "mine.toml").replace(algorithm=algorithm),
        TrainConfig(**values).replace(algorithm=algorithm),
    ):
        assert getattr(config, key) == getattr(config.replace(algorithm="ppo"), key) == value


def test_a_change_of_algorithm_replaces_the_defaults_that_a_run_stored(tmp_path):
    for old, new in itertools.permutations(["ppo", "mmd", "psro", "rnad"], 2):
        stored, wanted = (TrainConfig(game="cow_poke", algorithm=x, gamma=0.5) for x in (old, new))
        (tmp_path / "config.toml").write_text(stored.to_toml())
        assert load_config(tmp_path / "config.toml", [f"algorithm={new}"]) == wanted
        assert stored.replace(algorithm=new) == wanted


def test_no_default_outlasts_two_changes_of_algorithm():
    config = load_config("israeli_poker", ["algorithm=psro"]).replace(algorithm="ppo")
    assert config.entropy == TrainConfig(game="israeli_poker").entropy


def test_any_sequence_serves_as_a_list():
    lists = {"learning_rate": [0.1, 0], "panel": ["greedy"], "tables": [{}, {"ante": 2}]}
    config = load_config("cow_poke", UserList(["seed=3"]))
    others = {key: UserList(each) for key, each in lists.items()}
    assert config.replace(**others) == config.replace(**lists)
    assert TrainConfig(game="cow_poke", **others) == TrainConfig(game="cow_poke", **lists)
    assert config.replace(options={"stack": range(30, 32)}).options == {"stack": [30, 31]}
