"""The examples for other libraries. An illegal action would raise, so these check masks too."""


def test_rllib_learns(surely_wins):
    assert surely_wins("rllib_ppo.py --game cow_poke --steps 6000") > 2


def test_tianshou_learns(surely_wins):
    # A greedy network that happens never to fold beats random play without any training.
    untrained = surely_wins("tianshou_dqn.py --game cow_poke --steps 0")
    assert surely_wins("tianshou_dqn.py --game cow_poke --steps 15000") > max(untrained, 0) + 2


def test_torchrl_learns(surely_wins):
    assert surely_wins("torchrl_ppo.py --game cow_poke --steps 3000") > 1


def test_openspiel_is_mcts_wins(surely_wins):
    assert surely_wins("openspiel_ismcts.py --game cow_poke --simulations 6 --hands 30") > 0
