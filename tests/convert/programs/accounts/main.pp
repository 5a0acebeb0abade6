config "teams" "map(int)" {
  description = "Each team, with the length of its password."
}

config "audited" "bool" {
  default = false
}

config "pepper" "string" {
  secret = true
}

// One password for each team.
resource "password" "random:index/password:Password" {
  options {
    range = teams
  }
  length  = range.value
  special = false
}

// The same seed always gives the same port.
resource "port" "random:index/integer:Integer" {
  min  = 8000
  max  = 8000 + 999
  seed = stack()
}

resource "auditor" "random:index/pet:Pet" {
  options {
    range = audited
  }
  prefix = "audit"
}

resource "address" "pulumi:index:Stash" {
  input = "db.internal:${port.result}"
}

output "address" {
  value = address.output
}

output "teamNames" {
  value = [for name, _ in teams : "team-${name}"]
}

output "peppered" {
  value = "${pepper}/${password["web"].result}"
}
