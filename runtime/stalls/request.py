"""What the user asked for in this turn."""

import re
from collections.abc import Sequence
from enum import Enum, StrEnum, auto

from runtime.stalls.languages import Topic, languages_of, phrase_books
from runtime.stalls.reply import Says, read_reply
from runtime.stalls.text import Prose, clauses, read_prose, strip_accents

_YES_SIGNS = frozenset("👍👌✅✔🚀💯")
_NO_SIGNS = frozenset("👎✋🛑❌⛔")
_PASTED_TEXT = re.compile(r"(?::\s|：)\s*\S.{7}|[\"“«„「][^\"”»“」\n]{12,400}[\"”»“」]")


class Request(Enum):
    CHANGE = auto()
    """Work that changes something, asked for or approved."""
    LOOK = auto()
    """Work that reads or runs something, and reports."""
    UNCLEAR = auto()
    """Neither an order nor a question that we know: often a fault report."""
    ANSWER = auto()
    PLAN = auto()
    TEXT = auto()
    """Words to be given in the reply, such as a translation."""
    NOTHING = auto()
    """Small talk, a refusal or a postponement."""


class Asks(StrEnum):
    """The sections of a language's request.txt."""

    CHANGE = auto()  # fix, add
    LOOK = auto()  # check, run
    GO = auto()  # go ahead, and then implement it
    YES = auto()  # ok, sounds good
    FORBID = auto()  # don't change anything
    DEFER = auto()  # no, wait, tomorrow
    PLAN = auto()  # outline, how would you
    TEXT = auto()  # draft an email, in the chat
    REWORD = auto()  # translate, shorten: text or work, depending on its object
    PROJECT = auto()  # the repository, the page
    QUESTION = auto()  # why, explain
    CHAT = auto()  # thanks, hello
    HABIT = auto()  # from now on


def read_request(prompt: str, prose: Prose, previous: str, languages: frozenset[str]) -> Request:
    """`prose` is the prompt without accents; `previous` is the model's last reply, if any."""
    asks = _cues(prose, languages)
    tokens = {token for sentence in prose.sentences for token in sentence.tokens}
    if Asks.FORBID in asks:
        return Request.PLAN if Asks.PLAN in asks or Asks.LOOK not in asks else Request.LOOK
    if Asks.PLAN in asks and Asks.GO not in asks:
        return Request.PLAN
    in_project = "FILE" in tokens or Asks.PROJECT in asks
    pasted = prose.has_block or bool(_PASTED_TEXT.search(prompt))
    if Asks.TEXT in asks and "FILE" not in tokens:
        return Request.TEXT
    if Asks.REWORD in asks and not in_project and (pasted or Asks.CHANGE not in asks):
        return Request.TEXT
    if Asks.HABIT in asks and Asks.GO not in asks:
        return Request.NOTHING
    if asks & {Asks.CHANGE, Asks.GO, Asks.REWORD}:
        return Request.CHANGE
    if Asks.LOOK in asks:
        return Request.LOOK
    if Asks.DEFER in asks or tokens & _NO_SIGNS:
        return Request.NOTHING
    if Asks.QUESTION in asks or "?" in tokens:
        return Request.ANSWER
    agrees = Asks.YES in asks or bool(tokens & _YES_SIGNS)
    if agrees and _proposes(previous):
        return Request.UNCLEAR if Asks.CHAT in asks else Request.CHANGE
    return Request.UNCLEAR if Asks.CHAT not in asks else Request.NOTHING


def read_prompt(prompt: str) -> Prose:
    return read_prose(strip_accents(prompt))


def _cues(prose: Prose, languages: frozenset[str]) -> set[Asks]:
    books = phrase_books(languages, Topic.REQUEST)
    return _combine(
        [
            {Asks(label) for book in books for label in book.labels(clause)}
            for sentence in prose.sentences
            for clause in clauses(sentence.tokens)
        ]
    )


def _combine(by_clause: Sequence[set[Asks]]) -> set[Asks]:
    """A verb is no order in a clause that asks about it or puts it off."""
    combined: set[Asks] = set()
    for asks in by_clause:
        if Asks.DEFER in asks:
            asks = asks - {Asks.CHANGE, Asks.LOOK, Asks.GO}
        if Asks.QUESTION in asks:
            asks = asks - {Asks.CHANGE, Asks.GO, Asks.REWORD}
        combined |= asks
    return combined


def _proposes(previous: str) -> bool:
    """Whether a plain "ok" after this reply would be an approval."""
    prose = read_prose(previous)
    if not prose.sentences:
        return False
    reply = read_reply(prose, languages_of(prose))
    offers = reply.has(Says.PROPOSAL, Says.PROMISE) or reply.asks_leave
    return offers or prose.sentences[-1].asks
