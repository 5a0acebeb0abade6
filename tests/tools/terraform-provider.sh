#!/bin/sh
# Installed in place of each Terraform provider, whose executable is beside it with `.bin` added.
#
# Pulumi's bridge ends without ending its provider, which would leave a process behind for every command. This ends the
# provider once the bridge is gone.

bridge=$PPID provider=$$
(
  PATH=/usr/bin:/bin
  while sleep 1 && kill -0 "$provider"; do
    kill -0 "$bridge" || { kill "$provider"; exit; }
  done
) </dev/null >/dev/null 2>&1 &
exec "$0.bin" "$@"
