//! The language plugin that Pulumi starts for `runtime: wasm`.

/// The system's allocator takes a quarter of a large run's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    wardian_language_host::main()
}
