"""The parts of the anytime-valid goodness-of-fit test."""
