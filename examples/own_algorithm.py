"""An algorithm of your own: soft Q-learning. Needs the extra `train`.

pokerzoo train israeli_poker --out runs/soft_q --import examples/own_algorithm.py \
    --set algorithm=soft_q --set hyperparameters.temperature=0.02

Run folders, --resume, the panel, the logs, --seeds and sweeps then work as they do for PPO.
"""

import numpy as np
import torch

from pokerzoo.training.selfplay import Algorithm, register_algorithm, replay


@register_algorithm("soft_q")
class SoftQLearning(Algorithm):
    """Reads any network as a duelling one: Q(s, a) = V(s) + temperature × log π(a | s).

    Playing π is then Boltzmann exploration, and the only loss is the error of Q.
    """

    def __init__(self, network, config, temperature=0.02):
        super().__init__(network, config)
        self.temperature = temperature
        self.optimizer = torch.optim.Adam(network.parameters())

    def saved(self):
        return {"optimizer": self.optimizer}

    def learn(self, rollout, steps):
        config = self.config
        self.optimizer.param_groups[0]["lr"] = config.scheduled(config.learning_rate, steps)

        # A seat's soft return also pays it for the entropy of its own later moves.
        chances = np.take_along_axis(rollout["probabilities"], rollout["action"][:, None], axis=1)
        bonuses = -self.temperature * np.log(chances[:, 0])
        rollout.arrays["reward"] += bonuses
        advantages = rollout.advantages(rollout["value"], config.gamma, config.gae_lambda)
        targets = rollout["value"] + advantages - bonuses

        losses = []
        for batch in rollout.minibatches(config.minibatch, self.random, self.network, q=targets):
            log_policy, values, _ = replay(self.network, batch)
            q = values + self.temperature * log_policy.gather(1, batch["action"][:, None])[:, 0]
            loss = torch.nn.functional.mse_loss(q, batch["q"])
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
            losses.append(loss.item())
        return {"q_loss": np.mean(losses)}
