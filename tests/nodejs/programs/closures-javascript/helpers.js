const separator = "/";
module.exports = (...parts) => parts.join(separator);
module.exports.version = 3;
