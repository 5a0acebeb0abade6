"""An entry point below the project, which finds its modules as it runs."""

import importlib
import importlib.metadata
import os
import pkgutil
import sys

import pulumi
import pulumi_random as random

HERE = os.path.dirname(os.path.abspath(__file__))
sys.path += [HERE, os.path.join(HERE, "..", "shared")]
qualified = importlib.import_module("naming").qualified


def main():
    for found in pkgutil.iter_modules(["teams"]):
        random.RandomPet(qualified(found.name), length=importlib.import_module(f"teams.{found.name}").SIZE)
    pulumi.export("places", [os.getcwd(), pulumi.get_root_directory(), __file__, sys.argv[0]])
    pulumi.export("sdk", importlib.metadata.version("pulumi"))


if __name__ == "__main__":
    main()
