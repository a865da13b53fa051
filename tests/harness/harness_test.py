import json
import subprocess
import sys

import pytest


def run_checks(**env):
    command = ["tests/harness/failing_checks"]
    return subprocess.run(command, env=env, capture_output=True, text=True)


def count(reports, steps):
    (reports / "steps").write_text(steps)
    command = [sys.executable, ".ci/count.py", reports]
    result = subprocess.run(command, capture_output=True, text=True)
    return result.returncode, result.stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("test_filter", "status", "summary"),
    [
        ("Fails", 1, "[  FAILED  ] 6 tests"),
        ("Passes", 0, "[  PASSED  ] 1 test."),
        ("-Fails.*", 0, "[  PASSED  ] 1 test."),
        ("Nothing", 1, "[  PASSED  ] 0 tests."),
    ],
)
def test_checks(test_filter, status, summary):
    result = run_checks(TESTBRIDGE_TEST_ONLY=test_filter)
    assert result.returncode == status
    assert summary in result.stdout


def test_counts_cases_and_steps(tmp_path):
    report = tmp_path / "test.xml"
    run_checks(XML_OUTPUT_FILE=str(report))
    outputs = [{"name": "test.xml", "uri": report.as_uri()}]
    events = [
        {"testResult": {"status": "FAILED", "testActionOutput": outputs}},
        {"testResult": {"status": "TIMEOUT"}},
    ]
    (tmp_path / "tests.json").write_text("\n".join(map(json.dumps, events)))
    assert count(tmp_path, "tests 3\nruff 0\nmypy 1\n") == (1, "2 passed, 8 failed")


def test_a_build_that_fails_before_any_test_counts(tmp_path):
    (tmp_path / "tests.json").write_text("")
    assert count(tmp_path, "tests 1\n") == (1, "0 passed, 1 failed")
    assert count(tmp_path, "ruff 0\n") == (0, "1 passed, 0 failed")
