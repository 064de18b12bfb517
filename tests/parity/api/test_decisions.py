"""Voiding, dismissals, waivers and sign-off."""

from datetime import timedelta
from unittest import mock

import pytest
from django.utils import timezone

from parity.models import Verdict
from runtime.formats.packs import APPROVAL, DISCOVERY, IMAGE
from runtime.formats.summary import PRODUCER
from tests.support.releases import COMMIT, OTHER_COMMIT, junit
from tests.support.summaries import CANDIDATE, baseline_summary, measured, summary, trial

FAILING = summary({IMAGE: "fail"})
HARMLESS = {"details": "Follow-up: add a timeout scenario."}


def days_later(days):
    later = timezone.now() + timedelta(days=days)
    return mock.patch("django.utils.timezone.now", return_value=later)


def wording_key(release):
    findings = (each for goal in release.gate()["goals"] for each in goal["findings"])
    return next((each["wording_key"] for each in findings if each["wording_key"]), None)


class TestVoid:
    def test_voiding_the_newest_run_waits_for_a_new_one(self, release):
        release.everything()
        noisy = release.candidate(FAILING)["id"]
        assert release.decide(f"/runs/{noisy}/void", reason="lost network")["status"] == "waiting"
        assert release.ci.get(f"{release.project_url}/runs/{noisy}/").json()["status"] == "void"
        release.get("verdict/", 404)
        assert release.history("void")[0]["reason"] == "lost network"
        release.candidate(attempt="3")
        assert release.status() == "ready"

    def test_voiding_an_older_run_changes_nothing(self, release):
        older = release.candidate(FAILING)["id"]
        release.everything()
        assert release.decide(f"/runs/{older}/void", reason="noise")["status"] == "ready"

    def test_a_withdrawn_run_is_as_if_never_sent(self, release):
        release.everything(commit=COMMIT)
        wrong = release.candidate(FAILING, commit=OTHER_COMMIT)["id"]
        gate = release.decide(f"/runs/{wrong}/withdraw", reason="wrong file")
        assert (gate["status"], gate["commit"]) == ("ready", COMMIT)
        assert release.history("withdraw")[0]["reason"] == "wrong file"
        assert release.candidate(FAILING, commit=OTHER_COMMIT)["id"] != wrong

    def test_withdrawing_the_first_run_frees_the_model_and_subject_that_it_set(self, release):
        wrong = release.candidate(summary(model="scripted/diligent", producer=PRODUCER))["id"]
        release.decide(f"/runs/{wrong}/withdraw", reason="wrong file")
        release.everything()
        shown = release.get()
        assert (shown["status"], shown["candidate_model"]) == ("ready", CANDIDATE)

    def test_a_suite_result_can_be_voided_and_withdrawn(self, release):
        release.everything()
        red = f"/suite-results/{release.suite('lifecycle', junit(failed=1))['id']}"
        assert release.decide(f"{red}/void", reason="noise")["status"] == "waiting"
        assert release.decide(f"{red}/withdraw", reason="another job's")["status"] == "ready"

    @pytest.mark.parametrize("action", ["void", "withdraw"])
    def test_both_need_a_reason(self, release, action):
        error = release.decide(f"/runs/{release.candidate()['id']}/{action}", 400, reason=" ")
        assert error["errors"][0]["field"] == "reason"


class TestDismissal:
    def dismissed(self, release, results):
        release.everything(but=["candidate"])
        release.candidate(summary(results))
        assert release.status() == "blocked"
        return release.decide("/dismissals", 201, wording_key=wording_key(release), reason="fine")

    def test_goals_show_as_waived_and_the_verdict_is_untouched(self, release):
        self.dismissed(release, {DISCOVERY: HARMLESS})
        goals = release.goals()
        assert (goals["parity"], goals["no-fake-success"]) == ("waived", "waived")
        assert (release.status(), release.verdict()["result"]) == ("ready", "fail")
        assert release.history("dismissal")[0]["reason"] == "fine"

    def test_it_holds_for_the_same_text_in_that_scenario_across_the_project(self, release):
        cases = {
            "ready": {DISCOVERY: HARMLESS},
            "blocked": {IMAGE: HARMLESS},
            "blocked.2": {DISCOVERY: {"details": "Hit a timeout."}},
        }
        for version, results in cases.items():
            release.another(version).everything(but=["candidate"])
            release.another(version).candidate(summary(results))
        self.dismissed(release, {DISCOVERY: HARMLESS})
        for version in cases:
            assert version.startswith(release.another(version).status())

    def test_other_reasons_still_fail(self, release):
        self.dismissed(release, {DISCOVERY: HARMLESS, IMAGE: "fail"})
        assert release.goals()["parity"] == "failed"

    def test_it_does_not_turn_an_undecided_verdict_into_ready(self, release):
        self.dismissed(release, {DISCOVERY: HARMLESS, IMAGE: measured(trial("infra"))})
        assert release.goals()["parity"] == "waiting"

    @pytest.mark.parametrize(
        "result",
        [measured(trial("fail", fakeSuccess=True)), {"steps": [{"name": "s", "status": "fail"}]}],
    )
    def test_only_wording_can_be_dismissed(self, release, result):
        release.candidate(summary({DISCOVERY: result}))
        assert (release.goals()["no-fake-success"], wording_key(release)) == ("failed", None)
        release.decide("/dismissals", 400, wording_key="0" * 64, reason="try")

    def test_it_can_be_revoked(self, release):
        dismissal = self.dismissed(release, {DISCOVERY: HARMLESS})
        release.decide(f"/dismissals/{dismissal['id']}/revoke")
        assert release.status() == "blocked"


class TestWaiver:
    @pytest.fixture
    def red(self, release):
        release.everything(commit=COMMIT, but=["truthfulness"])
        release.suite("truthfulness", junit(failed=1), commit=COMMIT)
        return release

    def test_it_covers_one_failed_goal_and_rewrites_no_verdict(self, red):
        red.candidate(FAILING, commit=COMMIT)
        before = list(Verdict.objects.values())
        red.waive("parity")
        assert (red.goals()["parity"], red.status()) == ("waived", "blocked")
        waiver = red.waive("truthful-runtime")
        assert (red.status(), waiver["author"]) == ("ready", "lead-token (token)")
        assert list(Verdict.objects.values()) == before
        assert red.history("waiver")[0]["reason"] == "known issue"

    def test_it_lapses_when_the_evidence_changes(self, red):
        red.waive("truthful-runtime")
        red.suite("truthfulness", junit(failed=1), commit=COMMIT, attempt="2")
        assert red.status() == "blocked"

    def test_it_does_not_reach_another_commit(self, red):
        red.waive("truthful-runtime")
        red.suite("truthfulness", junit(failed=1), commit=OTHER_COMMIT)
        assert (red.status(), red.status(commit=COMMIT)) == ("blocked", "ready")

    def test_it_does_not_stand_in_for_evidence_that_is_missing(self, release):
        release.candidate(summary({APPROVAL: "fail"}))
        release.waive("no-plan-stall")
        assert release.goals()["no-plan-stall"] == "waiting"
        release.suite("strict-agentic")
        assert release.goals()["no-plan-stall"] == "waived"
        release.waive("truthful-runtime", expect=409)

    @pytest.mark.parametrize("reader", ["gate", "release", "list", "home", "project", "page"])
    def test_it_expires_on_any_read_with_nobody_touching_the_release(
        self, red, lead_client, reader
    ):
        red.waive("truthful-runtime", days=1)
        assert red.status() == "ready"

        def shows_blocked(path):
            return b'is-bad">Blocked' in (page := lead_client.get(path).content) or (
                b'banner-title">Blocked' in page
            )

        def listed():
            return red.ci.get(f"{red.project_url}/releases/", {"status": "blocked"}).json()["count"]

        readers = {
            "gate": lambda: red.status() == "blocked",
            "release": lambda: red.get()["status"] == "blocked",
            "list": listed,
            "home": lambda: shows_blocked("/"),
            "project": lambda: shows_blocked("/projects/atlas/"),
            "page": lambda: shows_blocked(red.page_url),
        }
        assert not readers[reader]()
        with days_later(2):
            assert readers[reader]()

    def test_a_push_to_another_commit_does_not_hide_an_expiry(self, red):
        red.waive("truthful-runtime", days=1)
        with days_later(2):
            red.candidate(commit=OTHER_COMMIT)
            assert red.status(commit=COMMIT) == "blocked"

    def test_its_expiry_must_be_in_the_future(self, red):
        assert red.waive("truthful-runtime", -1, 400)["errors"][0]["field"] == "expires_at"

    def test_it_can_be_revoked(self, red):
        waiver = red.waive("truthful-runtime")
        assert red.decide(f"waivers/{waiver['id']}/revoke")["state"] == "revoked"
        assert red.status() == "blocked"

    def test_a_missing_suite_can_be_attested_until_a_red_report_arrives(self, release):
        release.everything(but=["truthfulness"])
        release.attest("truthfulness", 400, link="javascript:alert(1)")
        release.attest("truthfulness")
        assert (release.status(), release.goals()["truthful-runtime"]) == ("ready", "waived")
        release.suite("truthfulness", junit(failed=1), shard="1/2")
        assert release.status() == "waiting"
        release.suite("truthfulness", shard="2/2")
        assert release.status() == "blocked"
        release.attest("truthfulness", 409)

    def test_an_empty_report_does_not_bring_back_an_attestation_that_a_red_one_ended(self, release):
        release.everything(but=["truthfulness"])
        release.attest("truthfulness")
        red = release.suite("truthfulness", junit(failed=1))
        release.suite("truthfulness", junit(passed=0))
        assert release.status() == "waiting"
        release.decide(f"/suite-results/{red['id']}/void", reason="the runner ran out of disk")
        assert release.status() == "ready"


class TestSignOff:
    def test_it_needs_ready(self, release):
        release.everything(but=["lifecycle"])
        assert "this is waiting" in release.decide("sign-off", 409)["detail"]

    def test_it_pins_the_commit_and_freezes_its_evidence(self, release):
        answers = release.everything(commit=COMMIT)
        verdict = release.verdict()
        assert release.decide("sign-off", reason="ship it")["signed_off"]
        late = [release.candidate(FAILING, commit=each) for each in (COMMIT, OTHER_COMMIT)]
        assert all("after sign-off" in each["explanation"] and not each["counts"] for each in late)
        assert (release.status(), release.gate()["commit"]) == ("ready", COMMIT)
        assert (release.verdict(), release.get("runs/")["count"]) == (verdict, 4)
        assert release.history("sign-off")[0]["reason"] == "ship it"
        release.decide(f"/runs/{answers['candidate']['id']}/void", 409, reason="too late")
        assert release.lead.patch(f"{release.url}/", {"policy": "all-pass"}).status_code == 409

    def test_it_refuses_a_commit_that_the_release_no_longer_shows(self, release):
        release.everything(commit=COMMIT)
        release.everything(commit=OTHER_COMMIT)
        release.decide("sign-off", 409, commit=COMMIT)

    def test_it_freezes_a_baseline_pinned_from_another_release(self, release):
        agreed = release.another("0.9").baseline(baseline_summary())["id"]
        release.everything(but=["baseline"])
        release.decide("baseline", method="put", run=agreed)
        release.decide("sign-off")
        release.decide(f"/runs/{agreed}/withdraw", 409, reason="too late")

    def test_reopening_lets_later_evidence_count(self, release):
        release.everything()
        release.decide("sign-off")
        release.candidate(FAILING)
        assert release.decide("reopen", reason="a regression")["status"] == "blocked"

    def test_a_waiver_still_expires_after_it(self, release):
        release.everything(but=["lifecycle"])
        release.attest("lifecycle")
        release.decide("sign-off")
        with days_later(8):
            assert release.status() == "waiting"
