"""count.py REPORTS: prints the closing count of .ci/run, and fails if anything did."""

import json
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def _count_cases(report: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for case in ElementTree.parse(report).iter("testcase"):
        tags = {child.tag for child in case}
        if tags & {"failure", "error"}:
            counts["failed"] += 1
        else:
            counts["skipped" if "skipped" in tags else "passed"] += 1
    return counts


def _count_bazel_tests(events: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for event in map(json.loads, events.read_text().splitlines()):
        if result := event.get("testResult"):
            cases: Counter[str] = Counter()
            for output in result.get("testActionOutput", []):
                if output["name"] == "test.xml":
                    cases = _count_cases(Path(unquote(urlparse(output["uri"]).path)))
            # A test may crash or time out after its last case.
            if result["status"] != "PASSED":
                cases["failed"] = max(cases["failed"], 1)
            counts += cases
        elif event.get("testSummary", {}).get("overallStatus") == "FAILED_TO_BUILD":
            counts["failed"] += 1
    return counts


def _count_step(reports: Path, name: str, succeeded: bool) -> Counter[str]:
    if (events := reports / f"{name}.json").exists():
        counts = _count_bazel_tests(events)
    elif (report := reports / f"{name}.xml").exists():
        counts = _count_cases(report)
    else:
        counts = Counter(passed=int(succeeded))
    if not succeeded:
        counts["failed"] = max(counts["failed"], 1)
    return counts


def main(reports: Path) -> int:
    total: Counter[str] = Counter()
    print()
    for name, status in map(str.split, (reports / "steps").read_text().splitlines()):
        counts = _count_step(reports, name, status == "0")
        skipped = f" ({counts['skipped']} skipped)" if counts["skipped"] else ""
        print(f"{name}: {'FAILED' if counts['failed'] else 'ok'}{skipped}")
        total += counts
    print(f"{total['passed']} passed, {total['failed']} failed")
    return int(total["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
