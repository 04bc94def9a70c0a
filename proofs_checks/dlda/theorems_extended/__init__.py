"""Results that go beyond the paper, on which the predictions and the default rules rest."""
