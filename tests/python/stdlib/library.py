import base64
import configparser
import decimal
import getpass
import hashlib
import hmac
import importlib
import json
import logging
import math
import random
import secrets
import sys
import time
import uuid
import zlib
from xml.etree import ElementTree

from fixtures.probe import show

TEXT = " ".join(f"resource-{number % 37}" for number in range(2000)).encode()

for name in ("md5", "sha1", "sha256", "sha512", "sha3_256", "blake2b"):
    show(name, lambda: hashlib.new(name, TEXT).hexdigest())
show("hmac", lambda: hmac.new(b"key", TEXT, "sha256").hexdigest())
show("pbkdf2", lambda: hashlib.pbkdf2_hmac("sha256", b"password", b"salt", 1000, 40).hex())
show("zlib", lambda: [hashlib.md5(zlib.compress(TEXT, level)).hexdigest() for level in (1, 6, 9)])
show("base64", lambda: (base64.b85encode(TEXT[:20]), base64.urlsafe_b64encode(bytes(range(250, 256)))))
show(
    "codecs",
    lambda: ["é€".encode(name, "replace") for name in ("utf-16", "cp1252", "shift_jis")] + ["é".encode("idna")],
)
show("uuid", lambda: (uuid.uuid5(uuid.NAMESPACE_DNS, "example.test"), uuid.uuid4() != uuid.uuid4()))
show("seeded", lambda: (random.Random(7).sample(range(1000), 4), random.Random("stack").random()))
show("secrets", lambda: len(secrets.token_hex(16)))
show("numbers", lambda: (2**100, 1 / 3, math.log(10), 10**0.3, round(2.675, 2), decimal.Decimal(1) / 7))
show("large", lambda: (len(range(2**31 - 1)), random.Random(1).randrange(2**40), random.Random(1).getrandbits(70)))
show("sets", lambda: list({number for number in (5, 1000, 64, -3, 2**20) if number}))
show("json", lambda: json.dumps({"é": [1.0, 1e22, None]}, sort_keys=True))
show("xml", lambda: ElementTree.tostring(ElementTree.fromstring("<a b='1'>é</a>")))
show("sleep", lambda: time.sleep(0.001))

settings = configparser.ConfigParser()
settings.read_string("[profile]\nregion = north\n")
show("ini", lambda: dict(settings["profile"]))
logging.basicConfig(stream=sys.stdout, format="%(levelname)s %(funcName)s:%(lineno)d %(message)s")
logging.warning("from the program")

for name in "argparse calendar cmath csv difflib email.mime.text fractions getpass graphlib html locale pprint shlex statistics".split():
    importlib.import_module(name)
show("user", lambda: callable(getpass.getuser))
