import pytest

import ratecheck
from ratecheck.manuscripts import _checking


@pytest.fixture(autouse=True)
def cache_directory(tmp_path_factory, monkeypatch):
    """One cache for the whole run, so that cases which share a step check it once."""
    directory = tmp_path_factory.getbasetemp() / "scan-cache"
    monkeypatch.setenv("XDG_CACHE_HOME", str(directory))
    return directory


@pytest.fixture
def scan_text(tmp_path, monkeypatch):
    """Scan in this process, since starting a worker costs more than most checks."""

    def map_in_process(function, tasks, jobs):
        return ((task, function(task)) for task, _ in tasks)

    monkeypatch.setattr(_checking, "map_isolated", map_in_process)

    def scan(text, name="paper.tex", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return ratecheck.scan(tmp_path / name, jobs=1, **options)

    return scan
