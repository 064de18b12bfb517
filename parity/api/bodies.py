"""Request bodies: files as a raw body or multipart parts, and small JSON."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from io import BytesIO
from typing import IO, Any, cast

from django.http import HttpRequest, QueryDict
from django.utils.datastructures import MultiValueDict
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser, DataAndFiles, JSONParser, MultiPartParser
from rest_framework.request import Request

from runtime.formats.errors import InputError, LimitError
from runtime.formats.limits import MAX_FILE_BYTES, check_file_size

MAX_REQUEST_BYTES = 5 * MAX_FILE_BYTES
MAX_JSON_BYTES = 64 * 1024
_TAIL_BYTES = 1024
_PIECE_BYTES = 1024 * 1024


class LeaveUnread(BaseParser):
    """`curl --data-binary` calls any file a form, so only multipart bodies are parsed."""

    media_type = "*/*"

    def parse(self, stream: IO[Any], *args: Any, **kwargs: Any) -> Any:
        return DataAndFiles(QueryDict(), MultiValueDict())


class SmallJSONParser(JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        if _declared_length((parser_context or {})["request"]) > MAX_JSON_BYTES:
            raise LimitError(f"The body is past the limit of {MAX_JSON_BYTES >> 10} KiB of JSON.")
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None


class _Tail:
    """A stream that keeps the last of what was read from it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.last = stream, b""

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(size)
        self.last = (self.last + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        return data


class WholeMultiPartParser(MultiPartParser):
    """Django drops a last part that is cut off. That part may be a suite's one red report."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        tail = _Tail(stream)
        parsed = super().parse(cast(IO[bytes], tail), media_type, parser_context)
        boundary = (parser_context or {})["request"].content_params["boundary"]
        if f"--{boundary}--".encode() not in tail.last:
            raise InputError("The multipart body is cut off: it has no closing boundary.")
        return parsed


FILE_PARSERS = (WholeMultiPartParser, LeaveUnread)


def is_multipart(request: Request) -> bool:
    return request.content_type.lower().startswith("multipart/form-data")


def receive_chunked(request: Request) -> None:
    """Django takes a chunked body, which has no length, for an empty one. The server can read it.

    One byte past the limit is enough for the body to be refused.
    """
    meta = request.META
    if meta.get("HTTP_TRANSFER_ENCODING") and meta.get("wsgi.input_terminated"):
        limit = MAX_REQUEST_BYTES if is_multipart(request) else MAX_FILE_BYTES
        body = meta["wsgi.input"].read(limit + 1)
        meta["CONTENT_LENGTH"] = str(len(body))
        request._request._stream = BytesIO(body)


def discard_unread(request: HttpRequest) -> None:
    """Many clients read no answer until they have sent it all, and would see only a broken pipe.

    A stranger's body is left, so that a stranger cannot hold a thread by sending it slowly.
    """
    if request.META.get("wsgi.input_terminated") and getattr(request, "auth", None):
        with suppress(OSError):
            for _ in range(MAX_REQUEST_BYTES // _PIECE_BYTES):
                if not request.META["wsgi.input"].read(_PIECE_BYTES):
                    break


def sent_files(request: Request, raw_name: str) -> Iterator[tuple[str, bytes]]:
    """Each file's name and bytes. A raw body has no name of its own, so it gets `raw_name`."""
    length = _declared_length(request)
    if not is_multipart(request):
        check_file_size(length, raw_name)
        data = request._request.read()
        if len(data) < length:
            raise InputError(f"{raw_name}: only {len(data):,} of {length:,} bytes arrived.")
        yield raw_name, data
        return
    if length > MAX_REQUEST_BYTES:
        raise LimitError(
            f"The body is past the limit of {MAX_FILE_BYTES >> 20} MiB a file "
            f"and {MAX_REQUEST_BYTES >> 20} MiB a request."
        )
    files = [file for _, parts in request.FILES.lists() for file in parts]
    if not files:
        raise InputError("The multipart body has no file. With curl, put @ before the file's name.")
    for file in files:
        name = file.name or raw_name
        check_file_size(file.size or 0, name)
        yield name, file.read()


def _declared_length(request: Request) -> int:
    length = str(request.META.get("CONTENT_LENGTH") or "")
    return int(length) if length.isdecimal() else 0
