config "domain" "string" {
  description = "The name that the certificate is for."
}

config "authorityPem" "string" {}

config "authorityKey" "string" {}

resource "key" "tls:index/privateKey:PrivateKey" {
  algorithm = "ED25519"
}

resource "request" "tls:index/certRequest:CertRequest" {
  privateKeyPem = key.privateKeyPem
  dnsNames      = [domain]
  subjects      = [{ commonName = domain }]
}

resource "certificate" "tls:index/locallySignedCert:LocallySignedCert" {
  certRequestPem      = request.certRequestPem
  caCertPem           = authorityPem
  caPrivateKeyPem     = authorityKey
  validityPeriodHours = 720
  allowedUses         = ["digital_signature", "server_auth"]
}

resource "stored" "local:index/file:File" {
  filename = "out/${domain}.pem"
  content  = certificate.certPem
}

output "file" {
  value = stored.filename
}
