"""Lessons: a start, a few sentences, and one thing to try. `#lesson=NAME` opens one."""

from typing import NamedTuple


class Lesson(NamedTuple):
    title: str
    address: str
    text: str
    task: str


_TUTORIAL = "loss=squared&gradients=sum"

LESSONS = {
    "neuron": Lesson(
        "One neuron",
        f"data=copy&activation=sigmoid&biases=0&init=-1..1&rate=1&{_TUTORIAL}"
        "&stop=1000&speed=300&hints=off&play=1",
        "One sigmoid unit, also called a neuron, learns to copy A from just three rows. It has no "
        "bias. The rows in italics are ones that it has never seen.",
        "Click the row 0 0 0. Any weight times 0 is 0, so it answers 0.5 for ever: that is why "
        "units have a bias.",
    ),
    "line": Lesson(
        "AND, but not XOR",
        "data=and&layers=&speed=100&play=1",
        "A single unit draws one straight line, and one line is enough for AND.",
        "Choose XOR as the data, and then Keep the old shape. No line parts XOR's corners, so it "
        "is stuck until you add a layer.",
    ),
    "classic": Lesson(
        "The classic 2-2-1",
        f"layers=2&activation=sigmoid&fuzzy=1&init=0..1&bias=random&{_TUTORIAL}&batch=full"
        "&stop=right&speed=300&play=1",
        "The textbook XOR: sigmoids, squared error, weights from 0 to 1, and the four rows' "
        "changes summed before they are applied. The loss lies flat for hundreds of epochs, and "
        "then falls.",
        "Note the epoch at which all four are right. Then set Batch to 1 row, Reset, and compare.",
    ),
    "luck": Lesson(
        "Lucky and unlucky",
        "layers=2&seed=1&speed=300&play=1",
        "Two units can learn XOR, but from about half of all starts they get caught, as here. "
        "Spare units give it more chances to find two that work.",
        "Open Many starts and train 1,000. Then drag the layer to 4 units, and train them again.",
    ),
    "depth": Lesson(
        "Going deeper",
        "layers=6,4&activation=sigmoid&rate=3&gradient=1&stop=never&speed=100&hints=off",
        "The lines now show gradients. A sigmoid's derivative is at most a quarter, so each layer "
        "passes less of the error back than it was given.",
        "Add three layers with +, and watch the first gradient under the diagram vanish.",
    ),
    "winner": Lesson(
        "Winner takes all",
        "data=digits&play=1",
        "Each input is one of a digit's seven segments, as its picture shows. The ten outputs add "
        "up to 1, and the greatest is the answer. So it is right long before it is sure.",
        "Click a digit's row to see the ten compete, or try an input that is no digit, such as "
        "1 0 0 1 0 0 1.",
    ),
    "rate": Lesson(
        "The learning rate",
        "data=circle&rate=0.0003&stop=300&hints=off&play=1",
        "At a rate this low, 300 epochs are not enough to find the circle.",
        "Reset and try 0.03, which learns it; then 10, whose steps overshoot and never settle.",
    ),
    "overfitting": Lesson(
        "Overfitting",
        "data=circle&noise=40&samples=200&layers=32,32&activation=relu&optimizer=adam"
        "&test=1&stop=600&hints=off&play=1",
        "A large network on a few noisy points learns the noise too: the training loss falls "
        "while the test loss climbs.",
        "Under More settings, set the L2 penalty to 0.03 and play on. More points help as well.",
    ),
}
