// What `fs` and `fs/promises` share. Each function is the synchronous form of Node's function of that name.

export { checkOptions, checkPath, checkTime, type Options } from "./fs/arguments";
export { constants } from "./fs/constants";
export { appendFile, copyFile, readFile, truncate, writeFile } from "./fs/contents";
export {
  close,
  fchmod,
  fdatasync,
  fstat,
  fsync,
  ftruncate,
  futimes,
  open,
  read,
  readv,
  write,
  writev,
} from "./fs/descriptors";
export { Dir, opendir } from "./fs/dir";
export { mkdir, mkdtemp, readdir, readdirForPromise, rm, rmdir } from "./fs/directories";
export { later, withCallback, type Operation } from "./fs/forms";
export {
  access,
  chmod,
  exists,
  kindOf,
  link,
  lstat,
  lutimes,
  nativeRealpath,
  readlink,
  realpath,
  rename,
  stat,
  symlink,
  unlink,
  utimes,
} from "./fs/paths";
export { Dirent, Stats } from "./fs/stats";
