//! The paths whose change replaces a resource, which an SDK must pass as the option `replaceOnChanges`.

use super::{ItemId, Kind, Package, Property, Type};

/// Types that hold one another can have exponentially many paths through them.
const MOST_STEPS: usize = 10_000;

pub(crate) struct Replacements<'a> {
    package: &'a Package,
    /// For each item, whether it is an object with such a property at some depth.
    holds: Vec<bool>,
}

struct Walk {
    paths: Vec<String>,
    within: Vec<ItemId>,
    steps: usize,
}

impl<'a> Replacements<'a> {
    pub fn of(package: &'a Package) -> Self {
        let (mut holders, mut pending) = (vec![Vec::new(); package.items.len()], Vec::new());
        for (id, item) in package.items.iter().enumerate() {
            let Kind::Object(fields) = &item.kind else { continue };
            fields.iter().filter_map(|field| field.of.item()).for_each(|held| holders[held].push(id));
            pending.extend(fields.iter().any(|field| field.replaces).then_some(id));
        }
        let mut holds = vec![false; package.items.len()];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut holds[id], true) {
                pending.append(&mut holders[id]);
            }
        }
        Self { package, holds }
    }

    /// The paths in a resource's outputs, and whether those are all of them.
    pub fn paths(&self, outputs: &[Property]) -> (Vec<String>, bool) {
        let mut walk = Walk { paths: Vec::new(), within: Vec::new(), steps: 0 };
        let complete = self.visit(outputs, "", &mut walk).is_some();
        (walk.paths, complete)
    }

    fn visit(&self, properties: &[Property], prefix: &str, walk: &mut Walk) -> Option<()> {
        for property in properties {
            let mut path = format!("{prefix}{}", property.name);
            let inner = property.of.item().filter(|id| self.holds[*id] && !walk.within.contains(id));
            if property.replaces {
                walk.paths.push(path);
            } else if let Some(id) = inner
                && let Kind::Object(fields) = &self.package.items[id].kind
            {
                let mut of = &property.of;
                while let Type::List(inner) | Type::Map(inner) = of {
                    path += if matches!(of, Type::List(_)) { "[*]" } else { ".*" };
                    of = inner;
                }
                walk.steps += 1 + walk.within.len();
                (walk.steps < MOST_STEPS).then_some(())?;
                walk.within.push(id);
                self.visit(fields, &(path + "."), walk)?;
                walk.within.pop();
            }
        }
        Some(())
    }
}
