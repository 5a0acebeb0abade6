import punycode from "punycode/";

// Node.js has this very package, at a version whose results are the same.
export default { ...punycode, version: "2.1.0" };
