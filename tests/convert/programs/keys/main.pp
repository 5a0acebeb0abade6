config "comment" "string" {
  default = "deploy"
}

resource "key" "tls:index/privateKey:PrivateKey" {
  algorithm = "RSA"
  rsaBits   = 2048
}

// The provider works out the public key again, from the private one.
derived = invoke("tls:index/getPublicKey:getPublicKey", {
  privateKeyPem = key.privateKeyPem
})

resource "suffix" "random:index/id:Id" {
  byteLength = 4
  keepers = {
    key = key.publicKeyFingerprintSha256
  }
  options {
    dependsOn = [key]
  }
}

output "label" {
  value = "${comment}-${suffix.hex}"
}

output "publicKey" {
  value = key.publicKeyOpenssh
}

output "derivedKey" {
  value = derived.publicKeyOpenssh
}
