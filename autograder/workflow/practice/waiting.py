"""The queue of submissions that wait for practice."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from autograder.workflow.practice.channel import Offer


class Queue:
    """Teams are served in the order in which they came. Handing in again neither gains nor loses a place."""

    def __init__(self) -> None:
        self._offers: dict[str, Offer] = {}  # by upload

    def add(self, offers: Iterable[Offer]) -> None:
        self._offers |= {offer.upload: offer for offer in offers}

    def take(self, most: int, busy: Collection[str]) -> list[list[Offer]]:
        """Remove and return the submissions of the next teams, each team's latest last.

        A team must wait while one of its members, who are given by key, is `busy`.
        """
        teams: dict[frozenset[str], list[Offer]] = defaultdict(list)
        for offer in sorted(self._offers.values(), key=lambda offer: offer.came):
            teams[offer.team].append(offer)
        turns: list[list[Offer]] = []
        served = set(busy)
        for team, offers in teams.items():
            if len(turns) < most and served.isdisjoint(team):
                served |= team
                turns.append(offers)
                for offer in offers:
                    del self._offers[offer.upload]
        return turns
