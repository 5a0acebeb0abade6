exports.owner = "platform";
Object.defineProperty(exports, "file", { enumerable: true, value: require("path").basename(__filename) });
