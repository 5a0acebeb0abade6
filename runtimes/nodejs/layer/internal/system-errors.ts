// The errors of system calls, as libuv numbers and words them on Linux.

const KNOWN: Record<string, [errno: number, text: string]> = {
  E2BIG: [7, "argument list too long"],
  EACCES: [13, "permission denied"],
  EBADF: [9, "bad file descriptor"],
  EBUSY: [16, "resource busy or locked"],
  EEXIST: [17, "file already exists"],
  EFBIG: [27, "file too large"],
  EILSEQ: [84, "illegal byte sequence"],
  EINTR: [4, "interrupted system call"],
  EINVAL: [22, "invalid argument"],
  EIO: [5, "i/o error"],
  EISDIR: [21, "illegal operation on a directory"],
  ELOOP: [40, "too many symbolic links encountered"],
  EMLINK: [31, "too many links"],
  ENAMETOOLONG: [36, "name too long"],
  ENOBUFS: [105, "no buffer space available"],
  ENOENT: [2, "no such file or directory"],
  ENOEXEC: [8, "exec format error"],
  ENOSPC: [28, "no space left on device"],
  ENOTDIR: [20, "not a directory"],
  ENOTEMPTY: [39, "directory not empty"],
  ENOTSUP: [95, "operation not supported on socket"],
  EPERM: [1, "operation not permitted"],
  EROFS: [30, "read-only file system"],
  ETIMEDOUT: [110, "connection timed out"],
  EXDEV: [18, "cross-device link not permitted"],
};

export function errnoOf(code: string): number {
  return -(KNOWN[code]?.[0] ?? 4094);
}

/** The name and the text of a negative error number. */
export function describeErrno(errno: number): [code: string, text: string] | undefined {
  const found = Object.entries(KNOWN).find(([, [number]]) => number === -errno);
  return found && [found[0], found[1][1]];
}

export function systemError(code: string, syscall: string, path?: string, dest?: string): NodeJS.ErrnoException {
  const from = path === undefined ? "" : ` '${path}'`;
  const to = dest === undefined ? "" : ` -> '${dest}'`;
  const error = new Error(`${code}: ${KNOWN[code]?.[1] ?? "unknown error"}, ${syscall}${from}${to}`);
  return Object.assign(error, { errno: errnoOf(code), code, syscall }, from ? { path } : {}, to ? { dest } : {});
}

/** An error of one of Node's own file functions, such as `ERR_FS_EISDIR`. `cause` is the system's code. */
export function fileError(
  code: string,
  summary: string,
  syscall: string,
  cause: string,
  detail: string,
  path: string,
): Error {
  const errno = -errnoOf(cause);
  const error = new Error(`${summary}: ${syscall} returned ${cause} (${detail}) ${path}`);
  Object.defineProperty(error, "name", { value: "SystemError", writable: true, configurable: true });
  return Object.assign(error, {
    code,
    info: { code: cause, message: detail, path, syscall, errno },
    errno,
    syscall,
    path,
  });
}
