//! Refuses a small component that unfolds into a huge one.
//!
//! wasmtime makes a copy of a part for each time that it is instantiated, before any limit applies. Thirty components
//! that each instantiate the next twice fit in a kilobyte, and would take all of the host's memory.

use wasmparser::{
    ComponentAlias, ComponentExternalKind, ComponentInstance, ComponentOuterAliasKind, ComponentTypeRef, Instance,
    Parser, Payload,
};

use crate::Defect;

/// How many times its own size a component may unfold to. Compilers instantiate each part once.
const MAX_FACTOR: u64 = 4;

/// What a component may unfold to however small it is.
const ALLOWANCE: u64 = 1 << 20;

/// The unfolded sizes of what one component, or module, has at hand.
#[derive(Default)]
struct Scope {
    modules: Vec<u64>,
    components: Vec<u64>,
    size: u64,
    is_module: bool,
}

impl Scope {
    fn add(&mut self, size: u64) {
        self.size = self.size.saturating_add(size);
    }

    fn space(&mut self, kind: ComponentExternalKind) -> Option<&mut Vec<u64>> {
        match kind {
            ComponentExternalKind::Module => Some(&mut self.modules),
            ComponentExternalKind::Component => Some(&mut self.components),
            _ => None,
        }
    }

    /// Notes a part that comes from elsewhere. A module is at most the whole file, but a component could be anything.
    fn receive(&mut self, kind: ComponentExternalKind, whole: u64) {
        let size = if kind == ComponentExternalKind::Module { whole } else { u64::MAX };
        self.space(kind).into_iter().for_each(|space| space.push(size));
    }
}

pub(crate) fn check(bytes: &[u8]) -> Result<(), Defect> {
    match unfolded_size(bytes) {
        Ok(size) if size > ALLOWANCE + MAX_FACTOR * bytes.len() as u64 => Err(Defect::Unfolds),
        Ok(_) => Ok(()),
        Err(error) => Err(Defect::Invalid(error.to_string())),
    }
}

/// An index that names nothing counts for nothing, and is left to the validator.
fn unfolded_size(bytes: &[u8]) -> wasmparser::Result<u64> {
    let whole = bytes.len() as u64;
    let size_of = |space: &[u64], index: u32| space.get(index as usize).copied().unwrap_or(0);
    let (mut scope, mut outer) = (Scope::default(), Vec::<Scope>::new());
    for payload in Parser::new(0).parse_all(bytes) {
        let payload = payload?;
        let nests = matches!(payload, Payload::ModuleSection { .. } | Payload::ComponentSection { .. });
        if let Some((_, range)) = payload.as_section().filter(|_| !nests) {
            scope.add(range.len() as u64);
        }
        match payload {
            _ if nests => {
                let inner = Scope { is_module: matches!(payload, Payload::ModuleSection { .. }), ..Scope::default() };
                outer.push(std::mem::replace(&mut scope, inner));
            }
            Payload::End(_) => {
                let Some(around) = outer.pop() else { break };
                let inner = std::mem::replace(&mut scope, around);
                // Even an empty part costs something to instantiate.
                let size = inner.size.saturating_add(8);
                if inner.is_module { &mut scope.modules } else { &mut scope.components }.push(size);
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
                        ComponentTypeRef::Module(_) => scope.receive(ComponentExternalKind::Module, whole),
                        ComponentTypeRef::Component(_) => scope.receive(ComponentExternalKind::Component, whole),
                        _ => {}
                    }
                }
            }
            // An export gives its item a second index.
            Payload::ComponentExportSection(exports) => {
                for export in exports {
                    let export = export?;
                    scope.space(export.kind).into_iter().for_each(|space| space.push(size_of(space, export.index)));
                }
            }
            Payload::ComponentAliasSection(aliases) => {
                for alias in aliases {
                    match alias? {
                        ComponentAlias::InstanceExport { kind, .. } => scope.receive(kind, whole),
                        ComponentAlias::Outer { kind, count, index } => {
                            let from = outer.iter().chain([&scope]).nth_back(count as usize).unwrap_or(&scope);
                            let (module, component) = (size_of(&from.modules, index), size_of(&from.components, index));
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
