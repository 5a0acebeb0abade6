"""Terraform's providers, through the SDKs that Pulumi's own generator makes for them."""

import hashlib
import sys

import pulumi

sys.path[:0] = ["sdks/random/python", "sdks/tls/python"]

import pulumi_random as random
import pulumi_tls as tls

key = tls.PrivateKey("authority", algorithm="ECDSA", ecdsa_curve="P256")
name = random.Pet("host", length=3)
certificate = tls.SelfSignedCert(
    "authority",
    private_key_pem=key.private_key_pem,
    dns_names=[pulumi.Output.concat(name.id, ".example.test")],
    allowed_uses=["cert_signing"],
    validity_period_hours=24 * 365,
    subjects=[{"common_name": "Example"}],
)
digest = certificate.cert_pem.apply(lambda pem: hashlib.sha256(pem.encode()).hexdigest())
public_key = key.private_key_pem.apply(lambda pem: tls.get_public_key(private_key_pem=pem))

pulumi.export("password", random.Password("admin", length=20, keepers={"digest": digest}).result)
pulumi.export("fingerprint", public_key.public_key_fingerprint_sha256)
