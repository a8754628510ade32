"""The field's words, each explained with no calculus. On the page, any of them can be tapped."""

import re
from typing import NamedTuple


class Term(NamedTuple):
    name: str
    meaning: str
    other_spellings: str = ""

    @property
    def spelling(self) -> str:
        """A regular expression for it, which JavaScript reads too."""
        plain = re.sub(r"\\([ -])", r"\1", re.escape(self.name))
        return "|".join(filter(None, [f"{plain}s?", self.other_spellings]))


GLOSSARY = [
    Term("Accuracy", "The share of the rows that the network answers correctly."),
    Term(
        "Activation",
        "The curve that a unit puts its sum through. Without one, a network could only ever draw "
        "straight lines.",
    ),
    Term("Adam", "An optimiser that gives each weight a step size of its own."),
    Term(
        "Autoencoder",
        "A network that learns to put out what goes in, although it must pass through a narrow "
        "layer on the way.",
    ),
    Term(
        "Backpropagation",
        "Passing the error backward through the network, to find how each weight should change.",
    ),
    Term("Batch", "The rows that the network looks at before it makes one update.", "batches"),
    Term(
        "Bias",
        "A number that a unit adds to its sum, whatever its inputs are. It is drawn as the ring "
        "round the unit.",
        "biases",
    ),
    Term("Class", "One of the possible answers, such as blue or orange.", "classes"),
    Term(
        "Confusion matrix",
        "A table that counts, for each true class, which answers the network gave. Everything off "
        "its diagonal is a mistake.",
    ),
    Term("Cross-entropy", "A loss for classes. It punishes a confident wrong answer the most."),
    Term(
        "Delta",
        "A unit's share of the blame: how fast the loss would rise if that unit's sum rose.",
    ),
    Term("Diverged", "The updates overshot more and more, until the numbers grew too large."),
    Term(
        "Dropout",
        "Silencing a few hidden units at random while training, so that the network cannot lean "
        "on any one of them.",
    ),
    Term("ELU", "An activation like ReLU, but it curves gently down to -1 for negative sums."),
    Term("Epoch", "One pass over all the training rows. A network needs many of them to learn."),
    Term(
        "GELU", "A smooth activation that is much like Swish. Large language models often use it."
    ),
    Term(
        "Gradient",
        "How fast the loss would rise if one weight rose. The weight then moves the other way.",
    ),
    Term(
        "Hidden layer",
        "A column of units between the inputs and the output. It is called hidden because nobody "
        "tells these units what to answer.",
    ),
    Term("Input", "A number that goes in. The network works out its answer from its inputs."),
    Term("Leaky ReLU", "An activation like ReLU, but a hundredth of a negative sum gets through."),
    Term(
        "Learning rate",
        "How far each update moves the weights. Too low is slow, and too high overshoots.",
    ),
    Term("Linear", "An activation that leaves the sum as it is."),
    Term(
        "Local minimum",
        "A dip in the loss. No small change helps from there, though far better weights exist.",
    ),
    Term("Loss", "One number that says how wrong the network is. It is 0 if all is perfect."),
    Term("Momentum", "An optimiser that gathers speed while the gradient keeps its direction."),
    Term(
        "Network",
        "The squares and lines: one calculation with many adjustable numbers. Nobody gives it the "
        "rule. It guesses, and then corrects its mistakes.",
    ),
    Term("Optimiser", "The rule that turns gradients into changes of the weights."),
    Term(
        "Output",
        "The number that comes out. The last unit's output is the network's answer. Where the "
        "answer must be 0 or 1, an output above 0.5 counts as 1.",
    ),
    Term(
        "Overfitting",
        "Learning the training rows by heart, noise and all, and so doing worse on new rows.",
    ),
    Term("Parameter", "Any number that the network learns: a weight or a bias."),
    Term("Penalty", "A pull on every weight towards 0, which keeps the network simple.", "L[12]"),
    Term(
        "Perceptron rule",
        "The oldest way to learn. After a wrong answer, each weight moves by its input times the "
        "learning rate, towards the target.",
    ),
    Term(
        "R²",
        "How well the outputs follow targets that are amounts. It is 1 if they match, and 0 if "
        "they are no better than always giving the average.",
    ),
    Term(
        "Pixel", "One small square of a picture. To the network it is one number: its brightness."
    ),
    Term("ReLU", "An activation that keeps a positive sum, and turns a negative one into 0."),
    Term("RMSProp", "An optimiser that takes smaller steps where gradients have been large."),
    Term("Row", "One example: some inputs, and the target that goes with them."),
    Term("Saturated", "On the flat end of its activation, where a unit's output hardly changes."),
    Term("Seed", "The number that picks the random starting weights. One seed, one result."),
    Term("SGD", "The plainest optimiser: each weight steps straight against its gradient."),
    Term("Sigmoid", "An S-shaped activation that squeezes any sum to between 0 and 1."),
    Term("Signal", "What one line carries: the number that goes into it, times its weight."),
    Term("Sine", "An activation that is a wave, which suits patterns that repeat."),
    Term("Slope", "How fast a unit's output changes when its sum does. It is also the derivative."),
    Term("Softmax", "It turns several sums into shares that add up to 1. The largest share wins."),
    Term("Softplus", "An activation like ReLU, with its corner rounded off."),
    Term("Squared error", "A loss: half the square of the gap between output and target."),
    Term("Swish", "An activation like ReLU, but smooth, with a small dip below 0."),
    Term("Tanh", "An S-shaped activation that squeezes any sum to between -1 and 1."),
    Term("Target", "The right answer for a row. Learning brings the output close to it."),
    Term("Test", "Test rows are kept out of training, to show how it does on rows it never saw."),
    Term(
        "Training",
        "Changing the weights, a little at a time, to fit the examples. A training figure is "
        "measured on those same examples.",
    ),
    Term(
        "Unit",
        "One square of the network, also called a neuron. It adds up what reaches it, and passes "
        "one number on.",
    ),
    Term("Update", "One small change to every weight and bias, worked out from one batch."),
    Term("Validation", "Validation rows are kept out of training, to tell when it should stop."),
    Term(
        "Weight",
        "The number on a line. Whatever goes along the line is multiplied by it, so it says how "
        "much one unit listens to another.",
    ),
    Term(
        "XOR",
        "Short for exclusive or: one or the other, but not both. It is the simplest rule that one "
        "unit cannot learn alone.",
    ),
]
