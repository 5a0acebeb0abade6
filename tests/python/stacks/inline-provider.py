"""A dynamic provider in the program's main file, whose functions are pickled by value."""

import hashlib

import pulumi
from pulumi import dynamic

PREFIX = "ticket"


def number_of(title: str) -> str:
    return "".join(sorted(letter for letter in hashlib.md5(title.encode()).hexdigest()[:4]))


class Tickets(dynamic.ResourceProvider):
    separator: str = "-"

    def __init__(self, queue):
        super().__init__()
        self.queue = queue

    def create(self, props: dict) -> dynamic.CreateResult:
        describe = lambda: self.separator.join([PREFIX, self.queue, number_of(props["title"])])
        return dynamic.CreateResult(describe(), props)


class Ticket(dynamic.Resource):
    pass


pulumi.export("ticket", Ticket(Tickets("ops"), "ticket", {"title": "rotate the keys"}).id)
