"""Looks students up by what a sheet or a download calls them. A lookup gives every match, so that nobody guesses."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from autograder.model.names import names_agree, names_overlap, run_together, spellings, words
from autograder.model.person import Person, Sender, could_be_row_number

USUAL_WORDS = "a assignment copy ex exercise final homework hw lab late notebook ps solution submission v week"
MOST_PIECES = 40


class Disagreement(Exception):
    """A row's id, name and email do not belong to one student. The message says how."""


class Directory:
    """An index of people. Every lookup returns a set of ids."""

    def __init__(self, people: Iterable[Person], senders: Mapping[Sender, str] | None = None) -> None:
        """`senders` holds the id of the student for each sender whom staff have identified."""
        self._senders = senders or {}
        self.people = {person.id: person for person in people}
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)
        for person in self.people.values():
            keys = [("id", plain_id(person.id)), ("lms", plain_id(person.lms_user_id))]
            keys += [("other id", plain_id(other)) for other in person.other_ids]
            keys += [("exact other id", other) for other in person.other_ids]
            keys += [("name", spelling) for spelling in spellings(person.name)]
            keys += [("word", word) for word in words(person.name)]
            if "@" in person.email:
                keys += [("email", person.email.casefold()), ("mailbox", mailbox(person.email))]
            for kind, key in keys:
                if key:
                    self._index[kind, key].add(person.id)

    def by_id(self, text: str) -> set[str]:
        """By an id exactly as it is, or else in another letter case or without its leading zeros."""
        if text in self.people:
            return {text}
        plain = plain_id(text)
        return self._find("exact other id", text) or self._find("id", plain) or self._find("other id", plain)

    def by_email(self, email: str) -> set[str]:
        return self._find("email", email.casefold())

    def by_login(self, login: str) -> set[str]:
        return self.by_id(login) or self.by_email(login) or self._find("mailbox", login.casefold())

    def by_name(self, name: str) -> set[str]:
        return self._find("name", run_together(name))

    def match(self, sender: Sender) -> set[str]:
        """Everyone whom the sender could be."""
        if sender in self._senders:
            return {self._senders[sender]}
        if sender.login:
            return self.by_login(sender.login)
        if sender.label:
            return self._by_label(sender.label)
        if by_email := self.by_email(sender.email):
            return by_email
        by_lms = self._find("lms", plain_id(sender.number))
        if by_lms and sender.is_lms_user_id:  # whatever the name, since a group's file bears the group's
            return by_lms
        by_id = self._find("id", plain_id(sender.number)) | self._find("other id", plain_id(sender.number))
        if by_number := self._called(sender.name, by_lms | by_id):
            return by_number
        return {student for student in self.by_name(sender.name) if not self._is_namesake(student, sender)}

    def sure_match(self, sender: Sender) -> str | None:
        """The one student whom the sender is, if there is no doubt."""
        students = self.match(sender)
        return students.pop() if len(students) == 1 and not self._is_unsure(sender) else None

    def identify(self, row: Person) -> set[str]:
        """Who a row of a sheet is, by anything but the name alone. Raises Disagreement."""
        by_email = self.by_email(row.email)
        if confirmed := {student for student in self.by_id(row.id) if _is_same(self.people[student], row)}:
            if by_email and by_email.isdisjoint(confirmed):
                raise Disagreement(
                    f"its id is that of {self._shown(confirmed)}, and its email that of {self._shown(by_email)}"
                )
            return confirmed
        if holders := {student for student in self.by_id(row.id) if student.casefold() == row.id.casefold()}:
            raise Disagreement(f"its id is that of {self._shown(holders)}")
        by_other_ids = {student for other in row.other_ids for student in self.by_id(other)}
        by_lms = self._find("lms", plain_id(row.lms_user_id))
        by_email_or_lms = {student for student in by_email | by_lms if self._may_be_called(student, row.name)}
        return by_email_or_lms or self._called(row.name, by_other_ids)

    def _find(self, kind: str, key: str) -> set[str]:
        return set(self._index.get((kind, key), ()))

    def _called(self, name: str, students: set[str]) -> set[str]:
        """Keep those of the students whose name agrees with this one."""
        return {student for student in students if names_agree(self.people[student].known_name, name)}

    def _may_be_called(self, student: str, name: str) -> bool:
        known = self.people[student].known_name
        return names_agree(known, name) or names_overlap(known, name)

    def _shown(self, students: set[str]) -> str:
        return " or ".join(str(self.people[student]) for student in sorted(students))

    def _is_unsure(self, sender: Sender) -> bool:
        """Does the sender's label hold words that its matches do not explain, such as a middle name?"""
        if not sender.label or self.by_login(sender.label) or self.by_name(sender.label):
            return False
        by_id, by_word = self._within(sender.label)
        known = [sender.assignment, USUAL_WORDS, *(f"{each} {self.people[each].name}" for each in by_word)]
        return not by_id and not _words_without_digits(sender.label) <= _words_without_digits(" ".join(known))

    def _is_namesake(self, student: str, sender: Sender) -> bool:
        """Does the LMS know the student by another number? Moodle's numbers, which are not digits alone, change."""
        person = self.people[student]
        if person.sender and person.sender.source == sender.source:
            return sender.number.isdigit()
        return sender.is_lms_user_id and person.lms_user_id.isdigit()

    def _by_label(self, label: str) -> set[str]:
        if whole := self.by_login(label) or self.by_name(label):
            return whole
        by_id, by_word = self._within(label)
        return by_id | by_word

    def _within(self, label: str) -> tuple[set[str], set[str]]:
        """Those whose id stands in the label unmistakably, and those whose name or id is made of its words."""
        by_id: set[str] = set()
        by_word: set[str] = set()
        pieces = [piece for piece in re.split(r"([\s_,()-]+)", label) if piece][:MOST_PIECES]
        for start, end in itertools.combinations(range(len(pieces) + 1), 2):
            run = "".join(pieces[start:end])
            if len(run) > 2 and not (run.isdigit() and len(run) < 4):  # a short number is as likely the homework's
                # The id "mark" is a word in "Mark Jones" too.
                (by_word if run.isalpha() else by_id).update(self.by_login(run))
                by_word.update(self.by_name(run))
        label_words = set(words(label))
        for student in {student for word in label_words for student in self._find("word", word)}:
            name = set(words(self.people[student].name))
            if len(name) > 1 and name <= label_words:
                by_word.add(student)
        return by_id, by_word


def _is_same(known: Person, row: Person) -> bool:
    """Given that their ids match, is the row about the person whom we know?"""
    has_emails = bool(known.email and row.email)
    if has_emails and known.email.casefold() == row.email.casefold():
        return True
    if not (known.known_name and row.name):
        return not has_emails
    if could_be_row_number(row.id):
        return not has_emails and names_agree(known.known_name, row.name)
    if names_agree(known.known_name, row.name):
        return True
    # A family name may change. A sibling or a stranger has another given name.
    return not has_emails and bool(words(row.first_name)) and words(known.first_name) == words(row.first_name)


def _words_without_digits(text: str) -> set[str]:
    return set(words(re.sub(r"\d", " ", text)))


def plain_id(text: str) -> str:
    """An id without what spreadsheets and people change in it: letter case, and a number's leading zeros."""
    return (text.lstrip("0") or "0") if text.isdigit() else text.casefold().replace(" ", "-")


def mailbox(email: str) -> str:
    """The part of an address before the @."""
    return email.partition("@")[0].casefold()
