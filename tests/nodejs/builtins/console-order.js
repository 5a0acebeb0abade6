// Lines keep their order across the two streams.
console.log("first, on %s", "stdout");
console.error("second, on stderr");
process.stdout.write("third, ");
process.stdout.write("in two writes\n");
process.stderr.end(() => console.log("fourth, once stderr has ended"));
