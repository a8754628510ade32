"""For `stop=best`: remembering the epoch with the lowest validation loss, and when to give up."""

from typing import NamedTuple

from playground.nn.compiled.memory import Floats

PATIENCE = 50
"""The fewest epochs that it waits for a gain. Later on, it waits as long as it has trained."""
LEAST_GAIN = 0.001
"""As a share of a constant answer's loss. Smaller gains could go on for ever."""


class Best(NamedTuple):
    epoch: int
    loss: float
    parameters: Floats
    gain_epoch: int
    gain_loss: float
    """These two are from the last time that the loss fell by enough to be worth waiting for."""

    def is_final_at(self, epoch: int) -> bool:
        return epoch >= self.gain_epoch + max(PATIENCE, self.gain_epoch)


def after_epoch(
    best: Best | None, epoch: int, loss: float, parameters: Floats, constant_loss: float
) -> Best:
    if best and loss >= best.loss:
        return best
    if best and loss >= best.gain_loss - LEAST_GAIN * constant_loss:
        return best._replace(epoch=epoch, loss=loss, parameters=parameters.copy())
    return Best(epoch, loss, parameters.copy(), epoch, loss)
