"""Two components that need each other's outputs."""

import pulumi
import pulumi_random as random


class Peer(pulumi.ComponentResource):
    def __init__(self, name, other):
        super().__init__("acme:net:Peer", name)
        child = pulumi.ResourceOptions(parent=self)
        self.address = random.RandomPet(f"{name}-address", opts=child).id
        random.RandomId(f"{name}-route", byte_length=4, keepers={"to": other}, opts=child)
        self.register_outputs({"address": self.address})


right_address, resolve = pulumi.deferred_output()
left = Peer("left", right_address)
right = Peer("right", left.address)
resolve(right.address)

pulumi.export("right", right_address)
