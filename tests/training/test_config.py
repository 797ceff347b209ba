import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pokerzoo.training.selfplay.config import TrainConfig, load_config, shipped_configs

TEXT = 'game = "cow-poke"  # café\n\ntotal_steps = 1e6\n\n[options]\nlimit = "no-limit"\n'


@pytest.mark.parametrize("name", shipped_configs())
def test_a_shipped_recipe_survives_being_saved(name, tmp_path):
    (tmp_path / "saved.toml").write_text(load_config(name).to_toml())
    assert load_config(tmp_path / "saved.toml") == load_config(name)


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
        ("slot_width=1e9", "slot_width: .* to 1,024"),
        ("architecture=afterstate", "did you mean 'afterstates'"),
        ("opponents={self=0}", "at least one share"),
        ("rollout_steps=16000", "at most 4,194,304"),
        ("format=2", "upgrade"),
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
    st.sampled_from([*TrainConfig.model_fields, "options.stack", "options.limit", "opponents.x"]),
    st.text('0123456789e.-[]{}=,"ainf', max_size=8) | st.sampled_from(["1979-05-27", "[{a=1}]"]),
)
def test_any_setting_gives_a_config_or_a_value_error(key, value):
    with contextlib.suppress(ValueError):
        assert load_config("cow_poke", [f"{key}={value}"]).to_toml()
