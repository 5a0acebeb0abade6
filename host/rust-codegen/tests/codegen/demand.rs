//! A crate that is written on demand has all that its items need, whichever are asked for.

use std::collections::BTreeSet;

use proptest::prelude::*;
use wardian_rust_codegen::naming::{Demand, item_paths, vocabulary, words_in};
use wardian_rust_codegen::{Layout, Package, generate, generate_on_demand};

use crate::file;
use crate::hostile::config;

const ZOO: &str = include_str!("../fixtures/zoo.json");

fn words() -> Vec<String> {
    let package = Package::parse(ZOO).unwrap();
    vocabulary(&package, &item_paths(&package)).into_iter().collect()
}

proptest! {
    #![proptest_config(config(50))]

    #[test]
    fn every_item_that_the_code_names_is_written(words in prop::sample::subsequence(words(), 0..12)) {
        let package = Package::parse(ZOO).unwrap();
        let whole = generate(&package, &Layout::default()).unwrap();
        let demand = Demand { words: words.into_iter().collect(), features: BTreeSet::new() };
        let part = generate_on_demand(&package, &Layout::default(), &demand).unwrap();
        let is_item = |path: &&String| path.starts_with("src/") && *path != "src/lib.rs";
        let mut imported = BTreeSet::new();
        for path in part.files.keys().filter(is_item) {
            prop_assert_eq!(file(&part, path), file(&whole, path));
            let imports = file(&part, path).split("use crate::").skip(1).filter_map(|rest| rest.split(';').next());
            imported.extend(imports.flat_map(words_in).filter(|word| word.starts_with(char::is_uppercase)));
        }
        for name in imported.into_iter().filter(|name| !name.ends_with("Builder")) {
            prop_assert!(file(&part, "src/lib.rs").contains(&format!("::{name};")), "{name} is not written");
        }
    }
}

#[test]
fn it_asks_another_package_for_all_that_any_item_needs() {
    let food = Package::parse(include_str!("../fixtures/food.json")).unwrap();
    let layout = Layout { references: [("food".into(), (food, "../food".into()))].into(), ..Layout::default() };
    let package = Package::parse(ZOO).unwrap();
    let manifest = |generated| file(&generated, "Cargo.toml").parse::<toml_edit::DocumentMut>().unwrap();
    let whole = manifest(generate(&package, &layout).unwrap());
    let part = manifest(generate_on_demand(&package, &layout, &Demand::default()).unwrap());

    let texts = |list: &toml_edit::Item| {
        Vec::from_iter(list.as_array().unwrap().iter().map(|it| it.as_str().unwrap().to_owned()))
    };
    let implied = whole["features"].as_table().unwrap().iter().flat_map(|(_, list)| texts(list));
    let needed = BTreeSet::from_iter(implied.filter_map(|entry| Some(entry.strip_prefix("pulumi-food/")?.to_owned())));
    assert!(!needed.is_empty());
    assert_eq!(texts(&part["dependencies"]["pulumi-food"]["features"]), Vec::from_iter(needed));
    // So a manifest that names any feature of the whole crate still resolves.
    let names = |manifest: &toml_edit::DocumentMut| {
        Vec::from_iter(manifest["features"].as_table().unwrap().iter().map(|(name, _)| name.to_owned()))
    };
    assert_eq!(names(&part), names(&whole));
}
