//! The code that is generated from the WIT. The world `runtime` is `program` with more imports, so it serves both.

wasmtime::component::bindgen!({
    path: "../../wit",
    world: "runtime",
    imports: { "wardian:pulumi/interpreter.wait": async | trappable, default: trappable },
    exports: { default: async },
});

pub(crate) use self::wardian::pulumi::{code, interpreter, resources, run, types, wire};

pub(crate) mod convert {
    use super::types as wit;

    wardian_run::wit_conversions!(wit);
}
