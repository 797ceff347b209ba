import gymnasium
from visual.kit import cards_named


def test_gymnasium_shows_its_seat_and_then_the_showdown():
    env = gymnasium.make("pokerzoo/CowPoke-v0", opponent="caller", render_mode="ansi")
    _, info = env.reset(seed=1)
    assert len(cards_named(env.render())) in (2, 32)  # its hole cards, and perhaps the piles
    done = False
    while not done:
        _, _, done, _, info = env.step(info["action_mask"].nonzero()[0][-1])
    assert env.render().count(" shows ") == 2


def test_gymnasium_gives_what_record_video_reads():
    env = gymnasium.make("pokerzoo/IsraeliPoker-v0", render_mode="rgb_array")
    env.reset(seed=1)
    assert env.render().shape == (780, 1040, 3)
    assert env.metadata["render_fps"] == 2
