import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import parity.models.projects


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=64, unique=True)),
                ("name", models.CharField(max_length=100)),
                ("is_public", models.BooleanField(default=False)),
                ("is_demo", models.BooleanField(default=False)),
                ("badge_enabled", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("pack", models.CharField(blank=True, max_length=100)),
                (
                    "policy",
                    models.CharField(
                        choices=[
                            ("no-regression", "no-regression"),
                            ("all-pass", "all-pass"),
                            ("statistical", "statistical"),
                        ],
                        default="no-regression",
                        max_length=20,
                    ),
                ),
                (
                    "margin",
                    models.FloatField(
                        default=0.1, validators=[parity.models.projects.validate_margin]
                    ),
                ),
                (
                    "trials",
                    models.PositiveIntegerField(
                        default=30,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
            ],
            options={
                "ordering": ["name", "slug"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "arrival",
                    models.PositiveIntegerField(
                        help_text="Its place among the release's evidence."
                    ),
                ),
                ("commit", models.CharField(blank=True, max_length=64)),
                ("committed_at", models.DateTimeField(blank=True, null=True)),
                ("attempt", models.CharField(blank=True, max_length=100)),
                ("shard_index", models.PositiveIntegerField(blank=True, null=True)),
                ("shard_count", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "subject",
                    models.CharField(
                        choices=[("external", "external"), ("runtime", "runtime")], max_length=10
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[("upload", "upload"), ("push", "push"), ("launch", "launch")],
                        max_length=10,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "queued"),
                            ("running", "running"),
                            ("finished", "finished"),
                            ("cancelled", "cancelled"),
                            ("void", "void"),
                        ],
                        default="finished",
                        max_length=10,
                    ),
                ),
                ("withdrawn", models.BooleanField(default=False)),
                ("void_reason", models.TextField(blank=True)),
                (
                    "fingerprint",
                    models.CharField(
                        blank=True,
                        help_text="Of the bytes and parameters, to spot a repeated push.",
                        max_length=64,
                    ),
                ),
                ("sent_by", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "role",
                    models.CharField(
                        choices=[("candidate", "candidate"), ("baseline", "baseline")],
                        max_length=10,
                    ),
                ),
                ("model", models.CharField(blank=True, max_length=401)),
                (
                    "mode",
                    models.CharField(
                        choices=[("live", "live"), ("mock", "mock"), ("unknown", "unknown")],
                        max_length=10,
                    ),
                ),
                ("pack", models.CharField(blank=True, max_length=100)),
                ("pack_size", models.PositiveIntegerField(default=0)),
                ("contract", models.CharField(blank=True, max_length=200)),
                ("basis", models.CharField(blank=True, max_length=10)),
                (
                    "metrics",
                    models.JSONField(
                        blank=True,
                        help_text="Of this run by itself, keyed as in the verdict file.",
                        null=True,
                    ),
                ),
                ("warnings", models.JSONField(blank=True, default=list)),
                ("file_name", models.CharField(blank=True, max_length=255)),
                ("sha256", models.CharField(blank=True, max_length=64)),
                (
                    "content_hash",
                    models.CharField(blank=True, help_text="Of the parsed content.", max_length=64),
                ),
                (
                    "first_try",
                    models.ForeignKey(
                        blank=True,
                        help_text="For a retry of infra trials, the run whose scored trials it took over.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="parity.run",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "abstract": False,
                "default_related_name": "runs",
            },
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=300, unique=True)),
                ("started_at", models.DateTimeField()),
                ("seen_at", models.DateTimeField()),
                ("reaches_broker", models.BooleanField()),
                (
                    "providers",
                    models.JSONField(default=list, help_text="Those that it is configured for."),
                ),
                ("packs", models.JSONField(default=list, help_text="Those that it can run.")),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Viewer"), (2, "Contributor"), (3, "Lead")]
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=80)),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_by", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="parity.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Dismissal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.CharField(max_length=200)),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                ("wording_key", models.CharField(db_index=True, max_length=64)),
                ("finding", models.TextField(help_text="What the gate had said.")),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="dismissals",
                        to="parity.project",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RateCount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("caller", models.CharField(max_length=100)),
                ("minute", models.BigIntegerField()),
                ("count", models.PositiveIntegerField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("minute", "caller"), name="one_count_each")
                ],
            },
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "version",
                    models.CharField(
                        max_length=100,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9][A-Za-z0-9._+@~-]{0,99}\\Z",
                                "A version starts with a letter or digit, and has up to 100 letters, digits and . _ + @ ~ -",
                            )
                        ],
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "arrivals",
                    models.PositiveIntegerField(
                        default=0, help_text="Pieces of evidence received."
                    ),
                ),
                ("pinned_commit", models.CharField(blank=True, max_length=64)),
                ("chosen_candidate_model", models.CharField(blank=True, max_length=401)),
                ("chosen_baseline_model", models.CharField(blank=True, max_length=401)),
                ("pack", models.CharField(blank=True, max_length=100)),
                (
                    "policy",
                    models.CharField(
                        choices=[
                            ("no-regression", "no-regression"),
                            ("all-pass", "all-pass"),
                            ("statistical", "statistical"),
                        ],
                        default="no-regression",
                        max_length=20,
                    ),
                ),
                ("margin", models.FloatField(default=0.1)),
                ("trials", models.PositiveIntegerField(default=30)),
                ("accept_mock", models.BooleanField(default=False)),
                ("nightly", models.BooleanField(default=False)),
                ("commit", models.CharField(blank=True, max_length=64)),
                (
                    "subject",
                    models.CharField(
                        blank=True,
                        choices=[("external", "external"), ("runtime", "runtime")],
                        max_length=10,
                    ),
                ),
                ("candidate_model", models.CharField(blank=True, max_length=401)),
                ("baseline_model", models.CharField(blank=True, max_length=401)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("ready", "ready"),
                            ("blocked", "blocked"),
                            ("waiting", "waiting"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("headline", models.TextField(blank=True)),
                (
                    "recheck_at",
                    models.DateTimeField(
                        blank=True,
                        db_index=True,
                        help_text="When the next waiver expires.",
                        null=True,
                    ),
                ),
                ("assessed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="releases",
                        to="parity.project",
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at", "-id"],
            },
        ),
        migrations.CreateModel(
            name="Launch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("commit", models.CharField(blank=True, max_length=64)),
                ("pack", models.CharField(max_length=100)),
                (
                    "pack_entries",
                    models.JSONField(help_text="What the gate knows of each scenario."),
                ),
                (
                    "pack_digest",
                    models.CharField(
                        help_text="Every worker must run the same text.", max_length=64
                    ),
                ),
                ("contract", models.CharField(max_length=20)),
                ("seed", models.PositiveIntegerField()),
                ("token_budget", models.PositiveBigIntegerField(blank=True, null=True)),
                ("author", models.CharField(max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "queued"),
                            ("running", "running"),
                            ("finished", "finished"),
                            ("cancelled", "cancelled"),
                            ("void", "void"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "stop_cause",
                    models.TextField(blank=True, help_text="Why it ended before its last trial."),
                ),
                ("tokens_spent", models.PositiveBigIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "selfcheck",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("queued", "queued"),
                            ("running", "running"),
                            ("finished", "finished"),
                            ("cancelled", "cancelled"),
                            ("void", "void"),
                        ],
                        help_text="Blank if it has none.",
                        max_length=10,
                    ),
                ),
                ("selfcheck_holder", models.CharField(blank=True, max_length=32)),
                ("selfcheck_lease_until", models.DateTimeField(blank=True, null=True)),
                (
                    "retry_of",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="retries",
                        to="parity.launch",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="launches",
                        to="parity.release",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "launches",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="RunFile",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="file",
                        serialize=False,
                        to="parity.run",
                    ),
                ),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="launch",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                to="parity.launch",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="release",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, to="parity.release"
            ),
        ),
        migrations.AddField(
            model_name="release",
            name="pinned_baseline",
            field=models.ManyToManyField(blank=True, related_name="pinned_by", to="parity.run"),
        ),
        migrations.CreateModel(
            name="Scenario",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField(help_text="The scenario's id, as in a verdict.")),
                ("title", models.TextField()),
                ("tests", models.TextField(blank=True)),
                ("good_behaviour", models.TextField(blank=True)),
                ("failure_signal", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scenarios",
                        to="parity.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SignOff",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.CharField(max_length=200)),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                ("commit", models.CharField(blank=True, max_length=64)),
                (
                    "last_arrival",
                    models.PositiveIntegerField(help_text="Later evidence does not count."),
                ),
                (
                    "dismissed",
                    models.JSONField(blank=True, default=list, help_text="Wording keys relied on."),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sign_offs",
                        to="parity.release",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="release",
            name="sign_off",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="parity.signoff",
            ),
        ),
        migrations.CreateModel(
            name="SuiteResult",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "arrival",
                    models.PositiveIntegerField(
                        help_text="Its place among the release's evidence."
                    ),
                ),
                ("commit", models.CharField(blank=True, max_length=64)),
                ("committed_at", models.DateTimeField(blank=True, null=True)),
                ("attempt", models.CharField(blank=True, max_length=100)),
                ("shard_index", models.PositiveIntegerField(blank=True, null=True)),
                ("shard_count", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "subject",
                    models.CharField(
                        choices=[("external", "external"), ("runtime", "runtime")], max_length=10
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[("upload", "upload"), ("push", "push"), ("launch", "launch")],
                        max_length=10,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "queued"),
                            ("running", "running"),
                            ("finished", "finished"),
                            ("cancelled", "cancelled"),
                            ("void", "void"),
                        ],
                        default="finished",
                        max_length=10,
                    ),
                ),
                ("withdrawn", models.BooleanField(default=False)),
                ("void_reason", models.TextField(blank=True)),
                (
                    "fingerprint",
                    models.CharField(
                        blank=True,
                        help_text="Of the bytes and parameters, to spot a repeated push.",
                        max_length=64,
                    ),
                ),
                ("sent_by", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "suite",
                    models.CharField(
                        choices=[
                            ("strict-agentic", "strict-agentic"),
                            ("truthfulness", "truthfulness"),
                            ("lifecycle", "lifecycle"),
                        ],
                        max_length=20,
                    ),
                ),
                ("passed", models.PositiveIntegerField()),
                ("failed", models.PositiveIntegerField(help_text="Failures and errors.")),
                ("skipped", models.PositiveIntegerField()),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="parity.release"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "abstract": False,
                "default_related_name": "suite_results",
            },
        ),
        migrations.CreateModel(
            name="SuiteFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("sha256", models.CharField(max_length=64)),
                ("failing", models.JSONField(blank=True, default=list)),
                ("content", models.BinaryField()),
                (
                    "result",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="parity.suiteresult",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80)),
                (
                    "scope",
                    models.CharField(
                        choices=[("read", "read"), ("push", "push"), ("lead", "lead")],
                        default="push",
                        max_length=8,
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("prefix", models.CharField(editable=False, max_length=12)),
                ("created_by", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("last_used_at", models.DateTimeField(blank=True, null=True)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to="parity.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField(default=1)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pass", "pass"),
                            ("fail", "fail"),
                            ("skip", "skip"),
                            ("infra", "infra"),
                            ("queued", "queued"),
                            ("running", "running"),
                            ("abandoned", "abandoned"),
                        ],
                        max_length=10,
                    ),
                ),
                ("stopped", models.BooleanField(default=False)),
                ("fake_success", models.BooleanField(default=False)),
                ("tool_calls", models.PositiveIntegerField(blank=True, null=True)),
                ("valid_tool_calls", models.PositiveIntegerField(blank=True, null=True)),
                ("flags", models.JSONField(blank=True, default=list)),
                ("details", models.TextField(blank=True)),
                ("steps", models.JSONField(blank=True, default=list)),
                ("steers", models.PositiveIntegerField(blank=True, null=True)),
                ("compactions", models.PositiveIntegerField(blank=True, null=True)),
                ("input_tokens", models.PositiveIntegerField(blank=True, null=True)),
                ("output_tokens", models.PositiveIntegerField(blank=True, null=True)),
                ("duration_ms", models.PositiveIntegerField(blank=True, null=True)),
                ("attempt", models.PositiveIntegerField(blank=True, null=True)),
                ("holder", models.CharField(blank=True, max_length=32)),
                ("lease_until", models.DateTimeField(blank=True, null=True)),
                ("failure", models.JSONField(blank=True, null=True)),
                (
                    "turn_count",
                    models.PositiveIntegerField(default=0, help_text="Stays if turns are pruned."),
                ),
                (
                    "original",
                    models.ForeignKey(
                        blank=True,
                        help_text="The scored trial that a retry took over. That one has the turns.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="copies",
                        to="parity.trial",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="parity.run",
                    ),
                ),
                (
                    "scenario",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="parity.scenario",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "version",
                    models.PositiveSmallIntegerField(
                        default=1, help_text="Of the content's format."
                    ),
                ),
                ("content", models.TextField(help_text="A TurnRecord, as JSON.")),
                (
                    "trial",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="parity.trial",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("commit", models.CharField(blank=True, max_length=64)),
                (
                    "fingerprint",
                    models.CharField(help_text="Of the runs and terms judged.", max_length=64),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "result",
                    models.CharField(
                        choices=[
                            ("pass", "pass"),
                            ("fail", "fail"),
                            ("inconclusive", "inconclusive"),
                        ],
                        max_length=15,
                    ),
                ),
                (
                    "policy",
                    models.CharField(
                        choices=[
                            ("no-regression", "no-regression"),
                            ("all-pass", "all-pass"),
                            ("statistical", "statistical"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "basis",
                    models.CharField(
                        choices=[("inferred", "inferred"), ("measured", "measured")], max_length=10
                    ),
                ),
                ("pack", models.CharField(max_length=100)),
                ("pack_size", models.PositiveIntegerField()),
                (
                    "is_mock",
                    models.BooleanField(help_text="Whether either side ran on a mock provider."),
                ),
                ("runs", models.JSONField(help_text="Run ids by side.")),
                ("metrics", models.JSONField(help_text="By side, keyed as in the verdict file.")),
                (
                    "outcomes",
                    models.JSONField(help_text="The candidate's, by scenario: see gate.outcomes."),
                ),
                ("summary_json", models.TextField()),
                ("report_markdown", models.TextField()),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdicts",
                        to="parity.release",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.AddField(
            model_name="release",
            name="verdict",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="parity.verdict",
            ),
        ),
        migrations.CreateModel(
            name="Assessment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("commit", models.CharField(blank=True, max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("ready", "ready"),
                            ("blocked", "blocked"),
                            ("waiting", "waiting"),
                        ],
                        max_length=10,
                    ),
                ),
                ("stored_goals", models.JSONField()),
                ("warnings", models.JSONField(default=list)),
                (
                    "flakes",
                    models.JSONField(blank=True, default=list, help_text="Each is a Flake."),
                ),
                (
                    "wording_keys",
                    models.TextField(
                        blank=True,
                        help_text="The fake successes here that a dismissal would affect.",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assessments",
                        to="parity.release",
                    ),
                ),
                (
                    "verdict",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="parity.verdict",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Waiver",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.CharField(max_length=200)),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                ("commit", models.CharField(blank=True, max_length=64)),
                ("goal", models.CharField(blank=True, max_length=30)),
                (
                    "covers",
                    models.JSONField(
                        blank=True, default=list, help_text="Keys of the failures waived."
                    ),
                ),
                (
                    "suite",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("strict-agentic", "strict-agentic"),
                            ("truthfulness", "truthfulness"),
                            ("lifecycle", "lifecycle"),
                        ],
                        max_length=20,
                    ),
                ),
                ("link", models.URLField(blank=True, max_length=500)),
                ("expires_at", models.DateTimeField()),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="waivers",
                        to="parity.release",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80)),
                ("url", models.CharField(editable=False, max_length=2000)),
                ("secret", models.CharField(editable=False, max_length=64)),
                ("nightlies", models.BooleanField(default=True)),
                ("created_by", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="webhooks",
                        to="parity.project",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("message_id", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("title", models.CharField(max_length=200)),
                ("body", models.TextField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("delivered", "Delivered"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                (
                    "outcome",
                    models.CharField(
                        blank=True, help_text="How the last try ended.", max_length=500
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "release",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="parity.release",
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="parity.webhook",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Viewer"), (2, "Contributor"), (3, "Lead")]
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="parity.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "user"), name="one_role_each")
                ],
            },
        ),
        migrations.CreateModel(
            name="Extension",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("commit", models.CharField(blank=True, max_length=64)),
                (
                    "first_look",
                    models.CharField(help_text="Its first runs and its terms.", max_length=200),
                ),
                (
                    "trials",
                    models.PositiveIntegerField(
                        help_text="Of each scenario, as the first look fixed it."
                    ),
                ),
                ("author", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="extensions",
                        to="parity.release",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "constraints": [
                    models.UniqueConstraint(fields=("release", "first_look"), name="one_extension")
                ],
            },
        ),
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("actor", models.CharField(max_length=200)),
                ("action", models.CharField(max_length=40)),
                ("message", models.TextField()),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="parity.project",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="parity.release",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "indexes": [
                    models.Index(fields=["project", "release", "-id"], name="newest_events")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="scenario",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_scenario_key"),
        ),
        migrations.AddIndex(
            model_name="trial",
            index=models.Index(fields=["run", "status"], name="trials_by_status"),
        ),
        migrations.AddIndex(
            model_name="trial",
            index=models.Index(fields=["run", "scenario", "number"], name="trials_by_scenario"),
        ),
        migrations.AddConstraint(
            model_name="trial",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("attempt__isnull", False), models.Q(("status", "abandoned"), _negated=True)
                ),
                fields=("run", "scenario", "number"),
                name="one_standing_attempt",
            ),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(fields=("trial", "number"), name="one_turn_number"),
        ),
        migrations.AddConstraint(
            model_name="verdict",
            constraint=models.UniqueConstraint(
                fields=("release", "fingerprint"), name="one_per_evidence"
            ),
        ),
        migrations.AddIndex(
            model_name="release",
            index=models.Index(fields=["project", "-created_at", "-id"], name="newest_releases"),
        ),
        migrations.AddIndex(
            model_name="release",
            index=models.Index(
                fields=["project", "nightly", "-created_at", "-id"], name="newest_by_kind"
            ),
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(fields=("project", "version"), name="one_version"),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.UniqueConstraint(fields=("release", "commit"), name="one_per_commit"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["status", "due_at"], name="due_deliveries"),
        ),
    ]
