"""Ray, and the files that travel between its machines."""

from pokerzoo.training.cluster.startup import joined_ray, local_ray, loopback_only

__all__ = ["joined_ray", "local_ray", "loopback_only"]
