// Permission bits, which the host keeps apart from WASI. These functions throw an error's name, as the natives do.

import { unsupported } from "#core";

import { files, type Ownership } from "./natives";

const SPECIAL_BITS = 0o7000;

export function ownershipOf(path: string, follow: boolean): Ownership {
  const ownership = files.ownership(path, follow);
  if (!ownership) {
    throw "ENOENT";
  }
  return ownership;
}

export function setPermissions(path: string, mode: number): void {
  if (mode & SPECIAL_BITS) {
    throw unsupported("a file mode with the setuid, setgid or sticky bit");
  }
  files.setPermissions(path, mode & 0o777);
}

/** Gives a new file or directory the mode that was asked for. Its current mode shows the host's umask. */
export function setInitialPermissions(path: string, mode: number): void {
  const [made] = ownershipOf(path, true);
  // A file is made with no execute bits, so each of those follows its read bit.
  const allowed = made | ((made & 0o444) >> 2) | SPECIAL_BITS;
  if ((mode & allowed) !== (made & 0o777)) {
    setPermissions(path, mode & allowed);
  }
}
