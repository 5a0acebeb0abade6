//! The paths whose change replaces a resource, which an SDK must pass as the option `replaceOnChanges`.

use super::{ItemId, ItemKind, Package, Property, Type};

/// Types that hold one another can have exponentially many paths through them.
const MOST_STEPS: usize = 10_000;

pub(crate) struct Replacements<'a> {
    package: &'a Package,
    /// For each item, whether it is an object with a `replaceOnChanges` property at some depth.
    holds: Vec<bool>,
}

struct Walk {
    paths: Vec<String>,
    /// The objects that the walk is inside, outermost first.
    within: Vec<ItemId>,
    steps: usize,
}

impl<'a> Replacements<'a> {
    pub fn of(package: &'a Package) -> Self {
        let mut holders = vec![Vec::new(); package.items.len()];
        let mut pending = Vec::new();
        for (id, item) in package.items.iter().enumerate() {
            let ItemKind::Object(fields) = &item.kind else { continue };
            for held in fields.iter().filter_map(|field| field.ty.item()) {
                holders[held].push(id);
            }
            if fields.iter().any(|field| field.replace_on_changes) {
                pending.push(id);
            }
        }
        let mut holds = vec![false; package.items.len()];
        while let Some(id) = pending.pop() {
            if !holds[id] {
                holds[id] = true;
                pending.append(&mut holders[id]);
            }
        }
        Self { package, holds }
    }

    /// The paths in a resource's outputs, and whether the list is complete.
    pub fn paths(&self, outputs: &[Property]) -> (Vec<String>, bool) {
        let mut walk = Walk { paths: Vec::new(), within: Vec::new(), steps: 0 };
        let complete = self.visit(outputs, "", &mut walk).is_some();
        (walk.paths, complete)
    }

    /// Returns `None` if the walk ran out of steps.
    fn visit(&self, properties: &[Property], prefix: &str, walk: &mut Walk) -> Option<()> {
        for property in properties {
            let mut path = format!("{prefix}{}", property.name);
            let inner = property.ty.item().filter(|id| self.holds[*id] && !walk.within.contains(id));
            if property.replace_on_changes {
                walk.paths.push(path);
            } else if let Some(id) = inner
                && let ItemKind::Object(fields) = &self.package.items[id].kind
            {
                let mut ty = &property.ty;
                while let Type::List(inner) | Type::Map(inner) = ty {
                    path += if matches!(ty, Type::List(_)) { "[*]" } else { ".*" };
                    ty = inner;
                }
                walk.steps += 1 + walk.within.len();
                if walk.steps >= MOST_STEPS {
                    return None;
                }
                walk.within.push(id);
                self.visit(fields, &(path + "."), walk)?;
                walk.within.pop();
            }
        }
        Some(())
    }
}
