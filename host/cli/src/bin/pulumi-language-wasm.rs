//! The language plugin that Pulumi starts for `runtime: wasm`.

fn main() -> std::process::ExitCode {
    wardian_plugin::main()
}
