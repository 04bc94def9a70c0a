"""Worker processes: no fork, no orphan, and no dependence on the caller's main script."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from ratecheck.claims import call_isolated
from ratecheck.errors import TimeLimitError

HEADER = "from ratecheck import Result, Suite\nsuite = Suite('mine')\n"
# A background job inherits an ignored SIGINT.
MAIN = """
import signal
from ratecheck.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
raise SystemExit(main())
"""
VERIFY = [sys.executable, "-c", MAIN, "verify"]


def test_unguarded_script_with_live_thread_runs_once_without_warnings(tmp_path):
    (tmp_path / "script.py").write_text(
        "import threading, ratecheck\n"
        "threading.Thread(target=threading.Event().wait, daemon=True).start()\n"
        "print(ratecheck.check('exp(x) >= 1 + x', 'x in reals').verdict)\n"
        "claim = ratecheck.Suite('mine').claim('a')(lambda: ratecheck.Result('supported', ''))\n"
        "print(bool(ratecheck.verify(claim)))\n"
    )
    command = [sys.executable, "-W", "error", tmp_path / "script.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["proved", "True"], "")


def test_claims_file_supports_parallel_numba_and_held_lock(cli, tmp_path):
    (path := tmp_path / "parallel.py").write_text(
        HEADER + "import numba, numpy, threading\n"
        "lock = threading.Lock()\n"
        "total = numba.njit(parallel=True)(lambda x: x.sum())\n"
        "total(numpy.ones(9))\n"
        "@suite.claim('sum')\n"
        "def _():\n"
        "    with lock:\n"
        "        return Result('supported', f'sum {total(numpy.ones(9))}')\n"
    )
    done = cli("verify", path)
    assert (done.code, "sum 9.0" in done.out) == (0, True)


def test_interrupt_kills_subprocesses_of_claim(tmp_path):
    (tmp_path / "waits.py").write_text(
        HEADER + "import subprocess\n"
        "@suite.claim('waits')\n"
        "def _():\n"
        "    subprocess.run(['sh', '-c', 'trap \"\" INT; echo started; exec sleep 600'])\n"
    )
    with subprocess.Popen([*VERIFY, "waits.py"], cwd=tmp_path, stderr=subprocess.PIPE) as command:
        assert command.stderr.readline() == b"started\n"
        command.send_signal(signal.SIGINT)
        # The pipe reaches its end only once every process that holds it has exited.
        assert b"Traceback" not in command.communicate(timeout=120)[1]
    assert command.returncode not in (0, 1)


def test_worker_is_reused_and_uses_current_working_directory(tmp_path, monkeypatch):
    first_pid = call_isolated(os.getpid, time_limit=60)
    monkeypatch.chdir(tmp_path)
    assert call_isolated(os.getcwd, time_limit=60) == str(tmp_path)
    assert call_isolated(os.getpid, time_limit=60) == first_pid != os.getpid()


def test_worker_that_timed_out_is_replaced():
    first_pid = call_isolated(os.getpid, time_limit=60)
    with pytest.raises(TimeLimitError):
        call_isolated(time.sleep, 600, time_limit=0.1)
    assert not psutil.pid_exists(first_pid)
    assert call_isolated(abs, -3, time_limit=60) == 3


def test_concurrent_threads_receive_separate_results():
    barrier = threading.Barrier(3)

    def compute_square(number):
        barrier.wait()
        return call_isolated(pow, number, 2, time_limit=60)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(compute_square, range(9))) == [number**2 for number in range(9)]


def test_module_in_working_directory_is_not_imported(tmp_path):
    (tmp_path / "pickle.py").write_text("raise SystemExit('imported')")
    script = "import ratecheck; print(ratecheck.claims.call_isolated(abs, -3, time_limit=60))"
    assert subprocess.check_output([sys.executable, "-P", "-c", script], cwd=tmp_path) == b"3\n"


def test_function_may_use_unresolved_lazy_import():
    script = (
        "lazy import statistics, xml.dom.minidom\nlazy from fractions import Fraction\n"
        "from ratecheck.claims import call_isolated\n"
        "def work(): return statistics.mean([Fraction(1), 2]), xml.dom.minidom.Node.TEXT_NODE\n"
        "print(*call_isolated(work, time_limit=60))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]) == b"3/2 3\n"
