import multiprocessing
from functools import partial

import pytest
from worker_tasks import be_terminated_while_exiting, misbehave

from pokerzoo.training.experiments import processes
from pokerzoo.training.experiments.processes import run_tasks


def test_a_killed_worker_is_tried_again_and_a_failure_is_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tasks = {how: partial(misbehave, how) for how in ("killed once", "refused", "buggy", "crashes")}
    reports, retried = [], []
    with pytest.warns(UserWarning, match="careful"):
        errors = run_tasks(tasks, 2, lambda name, how: reports.append(how), retried.append)
    assert errors == {
        "refused": "no",
        "buggy": "KeyError: 'oops'",
        "crashes": "its process ended with status 1",
    }
    assert (sorted(reports), retried) == (sorted([*tasks, "killed once"]), ["killed once"])


def test_a_worker_that_is_terminated_while_it_exits_prints_no_traceback(capfd):
    assert run_tasks({"task": be_terminated_while_exiting}, 1, print, print) == {}
    assert capfd.readouterr() == ("cleaned up\n", "")


def test_more_workers_are_heard_than_windows_can_wait_on(monkeypatch):
    def wait_as_windows_does(links, timeout):
        assert len(links) < 64
        return multiprocessing.connection.wait(links, timeout)

    monkeypatch.setattr(processes, "wait", wait_as_windows_does)
    ours, theirs = zip(*(multiprocessing.Pipe() for _ in range(130)), strict=True)
    for number in 3, 129:
        theirs[number].send("done")
    assert processes._ready(list(ours)) == [ours[3], ours[129]]
