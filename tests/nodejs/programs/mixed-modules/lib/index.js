exports.prefix = "acme";
exports.describe = require("./describe").describe;
