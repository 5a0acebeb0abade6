// The URL Standard's parser. Its tables of Unicode are large, so it is loaded only for a URL that is not a plain one.

export { toUnicode } from "tr46";
export {
  basicURLParse,
  serializeHost,
  serializeURLOrigin,
  setThePassword,
  setTheUsername,
} from "whatwg-url/lib/url-state-machine.js";
