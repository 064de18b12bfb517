import pytest

from runtime.messages import ToolSpec
from runtime.tools.schemas import InvalidArguments, parse_arguments
from tests.runtime.tools.schemas.helpers import obj

TOOL = ToolSpec("note", "", obj(text={"type": "string", "maxLength": 5}, size={"type": "number"}))


@pytest.mark.parametrize("text", ["", " ", "{}"])
def test_no_arguments_may_come_as_no_text(text):
    assert parse_arguments(TOOL, text) == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"text": ', "not JSON"),
        ("[]", "must be a JSON object"),
        ('{"size": NaN}', "not a finite number"),
        ('{"size": 1e999}', "not a finite number"),
        ('{"text": "\\ud800"}', "surrogate"),
        pytest.param("[" * 100_000, "not JSON", id="deep"),
        ('{"text": 1, "size": "2"}', "text: 1 is not of type 'string'; size: '2' is not"),
    ],
)
def test_bad_arguments_get_a_message_that_the_model_can_act_on(text, cause):
    with pytest.raises(InvalidArguments, match=cause):
        parse_arguments(TOOL, text)


def test_a_long_value_is_not_quoted_back_whole():
    with pytest.raises(InvalidArguments, match="is too long") as raised:
        parse_arguments(TOOL, f'{{"text": "{"x" * 50_000}"}}')
    assert len(str(raised.value)) < 400


def test_a_whole_number_written_with_a_point_arrives_as_an_integer():
    assert repr(parse_arguments(TOOL, '{"size": 2.0}')["size"]) == "2"
