// case: {"environment": {"LC_ALL": "de_DE.UTF-8", "LANG": "en_US.UTF-8"}}
// A format in the machine's locale is Node's or an error, and never the American one.

for (const [run, expected] of [
  [() => (1234.5).toLocaleString(), "1.234,5"],
  [() => new Date(2024, 0, 2).toLocaleDateString(), "2.1.2024"],
  [() => Intl.NumberFormat().format(0.5), "0,5"],
]) {
  try {
    console.log(run() === expected);
  } catch (error) {
    console.log(error.code === "ERR_WARDIAN_UNSUPPORTED");
  }
}
