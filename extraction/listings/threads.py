"""Reads the messages of a mail or a text one by one, so that the newest has the last word and two calls stay two."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from extraction.fields.findings import Findings
from extraction.fields.news import with_thread
from extraction.labels.dictionary import Dictionary, Role
from extraction.listings.sections import sections_of
from extraction.page.formats import RefusedError
from extraction.page.formats.mail import letter_bytes, letter_html, refuse_unread_file
from extraction.page.formats.mail_reading import Letter, Part
from extraction.page.formats.messages import messages_of, sending_time
from extraction.values.editions import read_name

_NUMBER = re.compile(r"^\W*(?:\d\d?[).\]】）．]\s*)?(?=\w)")


@dataclass
class Message:
    body: bytes
    """The message as a mail of its own."""
    findings: Findings


class Thread:
    """`read` gives the findings of a page's HTML."""

    def __init__(self, letter: Letter, dictionary: Dictionary, read: Callable[[str], Findings]) -> None:
        self._dictionary, self._read, self._letters = dictionary, read, messages_of(letter)
        several = self._letters if len(self._letters) > 1 and dictionary.leading_keys else []
        self._read_letters = [(each, read(letter_html(each))) for each in several]

    def dated(self, whole: Findings, text: str) -> Findings:
        """Returns the whole page's findings as of its newest message."""
        said = next(filter(None, (sending_time(each.sent) for each in self._letters)), None)
        if not self._read_letters:
            return replace(whole, said=said, fields=[replace(field, said=said) for field in whole.fields])
        leading, findings = self._dictionary.leading_keys, [found for _, found in self._read_letters]
        # The call itself has the name and the topics. A covering note has someone's own words.
        call = max(reversed(findings), key=lambda found: sum(field.attribute in leading for field in found.fields))
        lists = [entry.key for entry in self._dictionary.with_role(Role.LIST)]
        messages = [
            (
                sending_time(letter.sent),
                [f for f in found.fields if f.attribute in (*leading, *lists * (found is call))],
            )
            for letter, found in self._read_letters
        ]
        fields = with_thread([field for field in whole.fields if field.attribute not in lists], messages, text)
        called_off = whole.called_off or next(filter(None, (found.called_off for found in findings)), None)
        name = call.name if read_name(call.name).has_edition or not whole.name else whole.name
        return replace(whole, name=name, fields=fields, said=said, called_off=called_off)

    def messages(self) -> list[Message]:
        """Returns the messages, with one that announces several meetings cut into those. A lone one gives none."""
        found = []
        for number, letter in enumerate(self._letters):
            found += self._sections(letter) or self._read_letters[number : number + 1]
        return [Message(letter_bytes(letter), findings) for letter, findings in found]

    def refusal(self) -> RefusedError | None:
        """Why one of its files cannot be read, if one cannot."""
        try:
            for letter in self._letters:
                refuse_unread_file(letter)
        except RefusedError as error:
            return error
        return None

    def _sections(self, letter: Letter) -> list[tuple[Letter, Findings]]:
        """The calls of a message that has several. A section is one if it has a deadline, and days or a place."""
        (part,) = letter.parts
        texts = sections_of(part.content) if isinstance(part.content, str) and part.media_type == "text/plain" else []
        parts = (text.partition("\n") for text in texts)
        letters = (
            Letter(_NUMBER.sub("", head), letter.sent, [Part("text/plain", "", rest)]) for head, _, rest in parts
        )
        needed = {*self._dictionary.deadline_keys}, {entry.key for entry in self._dictionary.with_role(Role.HEADLINE)}
        calls = [
            (each, found)
            for each in letters
            if (found := self._read(letter_html(each)))
            and all(keys & {field.attribute for field in found.fields if field.value} for keys in needed)
        ]
        return calls if len(calls) > 1 else []
