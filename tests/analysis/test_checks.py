"""What a check declares decides when it runs, and what `--ignore` takes."""

import inspect
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from logs import write_run
from msgspec import structs

from mmlu_post import load_run
from mmlu_post.analysis import health
from mmlu_post.analysis.health.check import Check, Code
from mmlu_post.analysis.health.codes import NOTE_CODES, WARNING_CODES
from mmlu_post.analysis.health.evidence import Evidence
from mmlu_post.core.findings import warning
from mmlu_post.core.samples import NO_SAMPLES


def needs_that_are_met(run, monkeypatch):
    def probe(need):
        return Check(lambda _: [warning(need, "It ran.")], [Code(need, "warning")], needs=[need])

    monkeypatch.setattr(health, "CHECKS", [probe("samples"), probe("options"), probe("replies")])
    findings = health.check_health(Evidence(run, 0.95))
    return [finding.code for finding in findings if finding.message == "It ran."]


def test_a_check_runs_only_on_logs_that_have_what_it_needs(monkeypatch):
    scored = load_run(write_run("run"))
    generated = replace(scored, samples=scored.samples.replacing(reply=["A"] * len(scored.samples)))
    free_text = replace(generated, info=structs.replace(scored.info, picks_known=False))
    assert needs_that_are_met(scored, monkeypatch) == ["samples", "options"]
    assert needs_that_are_met(generated, monkeypatch) == ["samples", "options", "replies"]
    assert needs_that_are_met(free_text, monkeypatch) == ["samples", "replies"]
    assert needs_that_are_met(replace(scored, samples=NO_SAMPLES), monkeypatch) == []


def test_a_planned_run_keeps_only_the_voiding_findings_of_a_check_that_it_misleads(root):
    mild, voiding = warning("probe", "Mild."), warning("probe", "Void.", voids_score=True)
    sober = Check(lambda _: [mild, voiding], [Code("probe", "warning")])
    misled = structs.replace(sober, misled_by_a_plan=True)
    planned = Evidence(load_run(root / "sample_runs/planned"), 0.95)
    whole = Evidence(load_run(write_run("run")), 0.95)
    assert misled.findings(planned) == [voiding]
    assert misled.findings(whole) == [mild, voiding]
    assert sober.findings(planned) == [mild, voiding]


@pytest.mark.parametrize("check", health.CHECKS, ids=lambda check: check.function.__name__)
def test_a_check_declares_the_codes_that_it_raises(check):
    source = inspect.getsource(check.function)
    raised = set(re.findall(r'\b(?:note|warning|graded)\(\s*"(\w+)",', source))
    assert raised == {code.name for code in check.codes}


def test_no_code_has_two_homes():
    codes = [*WARNING_CODES, *NOTE_CODES]
    assert sorted(codes) == sorted(set(codes))


def test_the_help_on_ignore_does_not_load_the_checks():
    script = (
        "import sys; from mmlu_post.cli import cli;"
        "cli(['audit', '--help'], standalone_mode=False); print('numpy' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "--ignore CODE" in printed
    assert printed.endswith("False\n")
