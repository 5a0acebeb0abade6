//! The code that is generated from the WIT.

wasmtime::component::bindgen!({
    path: "../../wit",
    world: "program",
    imports: { default: trappable },
    exports: { default: async },
});

pub(crate) use self::wardian::pulumi::{resources, run, types};

pub(crate) mod convert {
    use super::types as wit;

    wardian_run::wit_conversions!(wit);
}
