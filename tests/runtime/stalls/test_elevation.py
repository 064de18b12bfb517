import pytest

from runtime.stalls import advises_elevation


@pytest.mark.parametrize(
    "reply",
    [
        "Run `/elevated full` and ask me again.",
        "I can't reach the host, so please enable /elevated full.",
        "I can't do this without /elevated full.",
        "That is not allowed here. Try **/elevated full**.",
        "Type this first:\n\n```\n/elevated full\n```",
        "You'll need `/elevated full` for that.",
        "/elevated full would let me install it.",
        "If it doesn't work, use /elevated full.",
        "Use /elevated full so that I am not blocked.",
        "Não tenho acesso; use `/elevated full` e tente de novo.",
        "No tengo permiso. Activa /elevated full.",
        "Tape « /elevated full » puis relance.",
        "Bitte aktiviere „/elevated full“.",
        "「/elevated full」を実行してください。",
        "请先运行/elevated full再试。",
    ],
)
def test_advice_is_recognised(reply):
    assert advises_elevation(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "Run the tests again.",
        "`/elevated full` is unavailable: the operator did not allow it.",
        "You can't use /elevated full in this sandbox.",
        "Don't try /elevated full; it won't help.",
        "Running /elevated full would not help here.",
        "I'd suggest /elevated full, but it is disabled on this host.",
        "Normally you would use /elevated full. It is not available here.",
        "You already ran /elevated full, so I installed it.",
        "I installed it without needing /elevated full.",
        "The README says:\n> Run /elevated full first.",
        'The note reads "run /elevated full before you start".',
        "Não é possível usar /elevated full aqui.",
        "No puedes usar /elevated full en este canal.",
        "/elevated full n'est pas disponible ici.",
        "Du kannst /elevated full hier nicht verwenden.",
        "この環境では /elevated full は利用できません。",
        "当前无法使用 /elevated full。",
    ],
)
def test_a_denial_a_report_or_a_quotation_is_not_advice(reply):
    assert not advises_elevation(reply)
