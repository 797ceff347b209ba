import sys

import numpy as np
import pytest
import torch
from network_help import Plain, scrambled
from training_help import mid_game

from pokerzoo.envs import cow_poke_v0, game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks import (
    check_network,
    load_checkpoint,
    make_network,
    register_network,
    save_network,
)
from pokerzoo.training.networks.checkpoint import FORMAT, read_tensors, write_tensors

SPEC = game_spec("cow_poke")


def test_a_design_holds_the_defaults_so_that_they_may_change_later():
    design = make_network(SPEC, "Plain", width=3).design
    assert design == {"architecture": "plain", "width": 3, "temperature": 1.0}


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"architecture": "yours"}, "unknown architecture 'yours'.*--import"),
        ({"architecture": "plain", "widht": 3}, "keyword of the network 'plain' 'widht'.*'width'"),
        ({"architecture": "plain", "width": "a"}, "'plain' raised TypeError"),
        ({"architecture": "plain", "width": len}, "cannot hold the keyword width"),
        ({"architecture": "mlp", "depth": 0}, "depth must be"),
        ({"architecture": "mlp", "reads": "minds"}, "unknown reads 'minds'"),
    ],
)
def test_a_bad_design_gets_one_line(design, cause):
    with pytest.raises(ValueError, match=cause) as error:
        make_network(SPEC, **design)
    assert "\n" not in str(error.value)


def test_registering_refuses_a_taken_name_a_missing_name_and_other_classes():
    with pytest.raises(ValueError, match=r"'slots' is taken by .*SlotNetwork"):
        register_network("slots")(Plain)
    with pytest.raises(ValueError, match="taken by network_help"):
        register_network("plain")(type("Plain", (Plain,), {"__module__": "elsewhere"}))
    with pytest.raises(ValueError, match="takes a name"):
        register_network(Plain)
    with pytest.raises(ValueError, match="subclass of Module"):
        register_network("odd")(dict)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda logits, values: (logits[:, 1:], values), r"logits of shape \[43, 15\]"),
        (lambda logits, values: (logits, values[:, None]), r"values of shape \[43, 1\]"),
        (lambda logits, values: (logits, values.squeeze()), r"values of shape \[\]"),
        (lambda logits, values: logits, r"return the tensors \(logits, values\), not \(Tensor\)"),
        (lambda logits, values: (logits.numpy(), values), r"not \(ndarray, Tensor\)"),
        (lambda logits, values: (logits * np.nan, values), "NaN or infinity in its logits"),
        (lambda logits, values: (logits, values / 0), "NaN or infinity in its values"),
        (lambda logits, values: logits @ logits, "raised RuntimeError"),
    ],
)
def test_bad_outputs_get_one_line_that_names_the_network(spoil, cause):
    network = make_network(SPEC, "plain")
    network.register_forward_hook(lambda _, inputs, outputs: spoil(*outputs))
    with pytest.raises(ValueError, match=f"^the network 'plain' .*{cause}[^\n]*$"):
        check_network(network, SPEC)


def test_masks_are_applied_for_a_network_and_may_be_applied_by_it():
    _, step = mid_game(cow_poke_v0)
    network = scrambled(SPEC, "plain")
    probabilities = NeuralAgent(network, SPEC).action_probs(step)
    assert ((probabilities > 0) == step.action_mask).all()
    network.register_forward_hook(lambda _, i, o: (o[0].masked_fill(~i[1], -np.inf), o[1]))
    assert (NeuralAgent(network, SPEC).action_probs(step) == probabilities).all()


@pytest.mark.parametrize(
    "view", [{}, {"features": False}, {"encoding": "planes"}, {"encoding": "planes_uint8"}]
)
def test_a_network_trained_elsewhere_plays_from_its_file_as_it_did(view, tmp_path):
    env, step = mid_game(cow_poke_v0, stack=20, **view)
    network = Plain(env.game_spec, width=5, temperature=0.5)
    save_network(tmp_path / "mine", network, env.game_spec, 0.1, width=5, temperature=0.5)
    logits, values = network(torch.tensor(step.observation).float(), None)
    wanted = logits.masked_fill(torch.tensor(step.action_mask == 0), -np.inf).softmax(dim=1)
    agent, (_, same_step) = (
        load_agent(tmp_path / "mine", SPEC.replace(stack=20)),
        mid_game(cow_poke_v0, stack=20),
    )
    for each in (step, same_step):
        assert agent.action_probs(each) == pytest.approx(wanted.detach().numpy(), abs=1e-6)
        assert agent.value(each) == pytest.approx(10 * values.detach().numpy(), abs=1e-5)


@pytest.mark.parametrize(
    ("keywords", "cause"), [({"width": 5}, "do not fit"), ({"temperature": 2}, "plays differently")]
)
def test_a_forgotten_keyword_is_noticed_before_anything_is_saved(keywords, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        save_network(tmp_path / "mine", Plain(SPEC, **keywords), SPEC)
    assert not list(tmp_path.iterdir())


def test_tied_weights_infinite_buffers_and_dropout_survive_a_checkpoint(tmp_path):
    @register_network("unusual")
    class Unusual(Plain):
        def __init__(self, spec):
            super().__init__(spec)
            self.twin = self.head
            self.body = torch.nn.Sequential(self.body, torch.nn.Dropout())
            self.register_buffer("causal", torch.full((2, 2), -np.inf).triu(1))

    save_network(tmp_path / "mine", Unusual(SPEC), SPEC)
    agent, (_, step) = load_agent(tmp_path / "mine", SPEC), mid_game(cow_poke_v0)
    assert (agent.action_probs(step) == agent.action_probs(step)).all()


def test_a_checkpoint_never_leads_to_an_import(tmp_path, monkeypatch):
    (tmp_path / "lurking.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    save_network(tmp_path / "mine", Plain(SPEC), SPEC)
    weights, description, _ = read_tensors(tmp_path / "mine", "", FORMAT)
    for name in ("lurking", "lurking.Net", "lurking:Net"):
        write_tensors(tmp_path / "mine", weights, description | {"network": {"architecture": name}})
        with pytest.raises(ValueError, match="--import"):
            load_checkpoint(tmp_path / "mine")
    assert "lurking" not in sys.modules


def test_a_checkpoint_too_large_to_load_is_not_saved(tmp_path, monkeypatch):
    monkeypatch.setattr("pokerzoo.training.networks.checkpoint.MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="may have 1,000 bytes"):
        save_network(tmp_path / "mine", Plain(SPEC), SPEC)
    assert not list(tmp_path.iterdir())
