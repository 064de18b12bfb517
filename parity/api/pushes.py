"""What pushing a run and pushing a suite share: the parameters, and the answer."""

from typing import Any, ClassVar

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from parity.api.bodies import FILE_PARSERS, is_multipart
from parity.api.fields import CommitField, Input, MomentField, ShardField, single_values
from parity.api.gate import GateSerializer
from parity.api.resources import ReleaseAPIView, absolute_url
from parity.models import Run, Source, SuiteResult
from parity.queries.gate import gate_answer
from parity.services.arrivals import Provenance, Receipt

EVIDENCE_FIELDS = (
    *("id", "release", "status", "withdrawn", "void_reason", "commit", "committed_at"),
    *("attempt", "shard", "subject", "source", "sent_by", "created_at", "url"),
)


class ProvenanceQuery(Input):
    commit = CommitField(default="")
    committed_at = MomentField(required=False, help_text="Decides which commit is newest.")
    attempt = serializers.CharField(
        default="", allow_blank=True, max_length=100, help_text="Shards of one attempt are merged."
    )
    shard = ShardField(default="", allow_blank=True, help_text="I/N, such as 2/4.")
    nightly = serializers.BooleanField(default=False, help_text="Marks a new release as a nightly.")

    def ignored_keys(self) -> set[str]:
        # One query string can serve all five pushes of a CI job.
        return {"role", "model", "mode"}


class EvidenceSerializer(serializers.ModelSerializer[Any]):
    release = serializers.CharField(source="release.version")
    shard = serializers.CharField()
    url = serializers.SerializerMethodField()

    def get_url(self, record: Run | SuiteResult) -> str:
        return absolute_url(self.context["request"], record.get_absolute_url())


class ReceiptSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    counts = serializers.BooleanField(help_text="Whether it can meet the release's goals.")
    explanation = serializers.CharField(help_text="If not, why, and how to make it count.")
    warnings = serializers.ListField(child=serializers.CharField())
    url = serializers.CharField()
    gate = GateSerializer(help_text="For the commit that was pushed.")


class PushView(ReleaseAPIView):
    parser_classes = FILE_PARSERS
    query_class: ClassVar[type[ProvenanceQuery]] = ProvenanceQuery

    def parameters(self, request: Request) -> dict[str, Any]:
        """From the query string, or from a multipart body's text fields."""
        if is_multipart(request):
            given = single_values(request.POST, request.query_params)
        else:
            given = single_values(request.query_params)
        return self.query_class.read({key: text for key, text in given.items() if text})

    @staticmethod
    def provenance(parameters: dict[str, Any]) -> Provenance:
        names = ("commit", "committed_at", "attempt", "shard", "nightly")
        return Provenance(Source.PUSH, **{n: parameters[n] for n in names if n in parameters})

    def answer(self, receipt: Receipt[Any], warnings: list[str]) -> Response:
        record = receipt.record
        body = {
            "id": record.pk,
            "counts": receipt.standing.counts,
            "explanation": receipt.standing.explanation,
            "warnings": warnings,
            "url": absolute_url(self.request, record.get_absolute_url()),
            "gate": gate_answer(receipt.release, record.commit),
        }
        data = ReceiptSerializer(body, context=self.get_serializer_context()).data
        return Response(data, 201 if receipt.created else 200)
