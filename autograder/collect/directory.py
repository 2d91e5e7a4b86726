"""Looks students up by what an LMS calls them. A lookup gives every match, so that nobody guesses."""

from collections import defaultdict
from collections.abc import Iterable

from autograder.formats.class_list import Listed
from autograder.model.person import Person, words


class Directory:
    def __init__(self, people: Iterable[Person]) -> None:
        self.people = {person.id: person for person in people}
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)
        for person in self.people.values():
            given, family = "".join(words(person.first_name)), "".join(words(person.last_name))
            keys = [("id", person.id), ("lms", person.lms_user_id), ("email", person.email)]
            keys += [("mailbox", person.email.partition("@")[0]), ("name", given + family), ("name", family + given)]
            # Where "Ana de la Cruz" was split into two names is not known.
            parts = words(person.name)
            keys += [("name", "".join(parts[i:] + parts[:i])) for i in range(len(parts))]
            for kind, key in keys:
                if key:
                    self._index[kind, key.casefold()].add(person.id)

    def by(self, kind: str, key: str) -> set[str]:
        if kind == "id" and key in self.people:
            return {key}
        return set(self._index.get((kind, "".join(words(key)) if kind == "name" else key.casefold()), ()))

    def by_login(self, login: str) -> set[str]:
        return self.by("id", login) or self.by("email", login) or self.by("mailbox", login)

    def by_name(self, name: str, lms_user_id: str = "") -> set[str]:
        """A namesake whom the LMS knows by another number is someone else."""
        found = self.by("name", name)
        if lms_user_id.isdigit():
            return {student for student in found if not self.people[student].lms_user_id.isdigit()}
        return found

    def identify(self, listed: Listed) -> set[str]:
        """Who a row of a sheet is, by anything but a name."""
        person = listed.person
        by_id = {student for each in listed.ids[:1] for student in self.by("id", each)}
        by_lms = {s for s in self.by("lms", person.lms_user_id) if self.may_be_called(s, person.name)}
        by_other = {s for each in listed.ids[1:] for s in self.by("id", each) if self.may_be_called(s, person.name)}
        return by_id or by_lms or self.by("email", person.email) or by_other

    def may_be_called(self, student: str, name: str) -> bool:
        """False if the names have nothing in common, so that two different numbers have met by chance."""
        known, given = words(self.people[student].name), "".join(words(name))
        return not known or not given or any(part in given for part in known)
