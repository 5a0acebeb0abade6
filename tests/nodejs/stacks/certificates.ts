// Terraform's providers, through the SDKs that Pulumi's own generator makes for them.
import { createHash } from "crypto";
import * as pulumi from "@pulumi/pulumi";
import * as random from "./sdks/random/nodejs";
import * as tls from "./sdks/tls/nodejs";

const key = new tls.PrivateKey("authority", { algorithm: "ECDSA", ecdsaCurve: "P256" });
const name = new random.Pet("host", { length: 3 });
const certificate = new tls.SelfSignedCert("authority", {
  privateKeyPem: key.privateKeyPem,
  dnsNames: [pulumi.interpolate`${name.id}.example.test`],
  allowedUses: ["cert_signing"],
  validityPeriodHours: 24 * 365,
});
const digest = certificate.certPem.apply((pem) => createHash("sha256").update(pem).digest("hex"));

export const password = new random.Password("admin", { length: 20, keepers: { digest } }).result;
export const fingerprint = tls.getPublicKeyOutput({ privateKeyPem: key.privateKeyPem }).publicKeyFingerprintSha256;
