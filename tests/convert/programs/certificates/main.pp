config "hosts" "list(string)" {
  default = ["www.example.com", "api.example.com"]
}

resource "authorityKey" "tls:index/privateKey:PrivateKey" {
  algorithm  = "ECDSA"
  ecdsaCurve = "P256"
}

// It signs every host's certificate.
resource "authority" "tls:index/selfSignedCert:SelfSignedCert" {
  privateKeyPem       = authorityKey.privateKeyPem
  isCaCertificate     = true
  validityPeriodHours = 24 * 365
  allowedUses         = ["cert_signing"]
  subjects = [{
    commonName = "${project()} authority"
  }]
}

resource "authorityFile" "local:index/file:File" {
  filename = "out/ca.pem"
  content  = authority.certPem
}

component "host" "./host" {
  options {
    range = hosts
  }
  domain       = range.value
  authorityPem = authority.certPem
  authorityKey = authorityKey.privateKeyPem
}

output "files" {
  value = [for issued in host : issued.file]
}
