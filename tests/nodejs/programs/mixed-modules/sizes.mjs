export const sizes = new Map([["small", 2], ["large", 16]]);
export default "sizes";
