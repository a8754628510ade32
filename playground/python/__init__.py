"""The parts of `Network`: checking and scaling what a program gives it, training, and watching."""
