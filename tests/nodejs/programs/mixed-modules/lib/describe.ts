// This module and its folder's index require each other.
const library = require(".");

export const describe = (host: string) => `${library.prefix}:${host}`;
