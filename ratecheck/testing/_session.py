"""The settings of the pytest session, shared by the plugin and the assertions."""

from dataclasses import dataclass

from ratecheck.claims import Run


@dataclass
class Session:
    """One false-alarm budget, split evenly over every collected test."""

    run: Run
    tests: int = 1
    latest: Run | None = None

    def get_test_run(self, test: str) -> Run:
        """The run of one test. Its assertions consume its alpha in order."""
        if self.latest is None or self.latest.key != (test,):
            self.latest = self.run.share(1 / self.tests, test)
        return self.latest


sessions: list[Session] = []
"""The running sessions, innermost last: pytest can run inside pytest."""
