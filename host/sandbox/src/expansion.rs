//! Refuses a small component that expands into a huge one when it is compiled.
//!
//! wasmtime makes a copy of a part for each time that it is instantiated, before any limit applies. Thirty components
//! that each instantiate the next twice fit in a kilobyte, and would take all of the host's memory.

use wasmparser::{
    ComponentAlias, ComponentExternalKind, ComponentInstance, ComponentOuterAliasKind, ComponentTypeRef, Instance,
    Parser, Payload,
};

use crate::Defect;

/// How many times its own size a component may expand to. Compilers instantiate each part once.
const MAX_FACTOR: u64 = 4;

/// How many bytes a component may expand to, however small it is.
const BASE_LIMIT_BYTES: u64 = 1 << 20;

/// One component or module that is being parsed.
#[derive(Default)]
struct Scope {
    /// The expanded size of each module in its index space.
    modules: Vec<u64>,
    /// The expanded size of each component in its index space.
    components: Vec<u64>,
    /// Its own expanded size so far.
    size: u64,
    is_module: bool,
}

impl Scope {
    fn add(&mut self, size: u64) {
        self.size = self.size.saturating_add(size);
    }

    fn index_space(&mut self, kind: ComponentExternalKind) -> Option<&mut Vec<u64>> {
        match kind {
            ComponentExternalKind::Module => Some(&mut self.modules),
            ComponentExternalKind::Component => Some(&mut self.components),
            _ => None,
        }
    }

    /// Notes a part that comes from elsewhere. A module is at most the whole file, but a component could be anything.
    fn add_external(&mut self, kind: ComponentExternalKind, file_size: u64) {
        let size = if kind == ComponentExternalKind::Module { file_size } else { u64::MAX };
        if let Some(space) = self.index_space(kind) {
            space.push(size);
        }
    }
}

pub(crate) fn check(bytes: &[u8]) -> Result<(), Defect> {
    match expanded_size(bytes) {
        Ok(size) if size > BASE_LIMIT_BYTES + MAX_FACTOR * bytes.len() as u64 => Err(Defect::ExpandsTooMuch),
        Ok(_) => Ok(()),
        Err(error) => Err(Defect::Invalid(error.to_string())),
    }
}

/// An index that is out of range counts as zero bytes, and is left to the validator.
fn expanded_size(bytes: &[u8]) -> wasmparser::Result<u64> {
    let file_size = bytes.len() as u64;
    let size_of = |space: &[u64], index: u32| space.get(index as usize).copied().unwrap_or(0);
    let mut scope = Scope::default();
    let mut outer = Vec::<Scope>::new();
    for payload in Parser::new(0).parse_all(bytes) {
        let payload = payload?;
        let nests = matches!(payload, Payload::ModuleSection { .. } | Payload::ComponentSection { .. });
        if !nests && let Some((_, range)) = payload.as_section() {
            scope.add(range.len() as u64);
        }
        match payload {
            _ if nests => {
                let inner = Scope { is_module: matches!(payload, Payload::ModuleSection { .. }), ..Scope::default() };
                outer.push(std::mem::replace(&mut scope, inner));
            }
            Payload::End(_) => {
                let Some(parent) = outer.pop() else { break };
                let inner = std::mem::replace(&mut scope, parent);
                // Even an empty part costs something to instantiate.
                let size = inner.size.saturating_add(8);
                let space = if inner.is_module { &mut scope.modules } else { &mut scope.components };
                space.push(size);
            }
            Payload::InstanceSection(instances) => {
                for instance in instances {
                    if let Instance::Instantiate { module_index, .. } = instance? {
                        scope.add(size_of(&scope.modules, module_index));
                    }
                }
            }
            Payload::ComponentInstanceSection(instances) => {
                for instance in instances {
                    if let ComponentInstance::Instantiate { component_index, .. } = instance? {
                        scope.add(size_of(&scope.components, component_index));
                    }
                }
            }
            Payload::ComponentImportSection(imports) => {
                for import in imports {
                    match import?.ty {
                        ComponentTypeRef::Module(_) => scope.add_external(ComponentExternalKind::Module, file_size),
                        ComponentTypeRef::Component(_) => {
                            scope.add_external(ComponentExternalKind::Component, file_size)
                        }
                        _ => {}
                    }
                }
            }
            // An export gives its item a second index.
            Payload::ComponentExportSection(exports) => {
                for export in exports {
                    let export = export?;
                    if let Some(space) = scope.index_space(export.kind) {
                        space.push(size_of(space, export.index));
                    }
                }
            }
            Payload::ComponentAliasSection(aliases) => {
                for alias in aliases {
                    match alias? {
                        ComponentAlias::InstanceExport { kind, .. } => scope.add_external(kind, file_size),
                        ComponentAlias::Outer { kind, count, index } => {
                            let from = outer.iter().chain([&scope]).nth_back(count as usize).unwrap_or(&scope);
                            let module = size_of(&from.modules, index);
                            let component = size_of(&from.components, index);
                            match kind {
                                ComponentOuterAliasKind::CoreModule => scope.modules.push(module),
                                ComponentOuterAliasKind::Component => scope.components.push(component),
                                _ => {}
                            }
                        }
                        ComponentAlias::CoreInstanceExport { .. } => {}
                    }
                }
            }
            _ => {}
        }
    }
    Ok(scope.size)
}
