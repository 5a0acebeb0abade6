//! The loader's rules at their edges, with Node.js as the control, and its errors.

use serde_json::json;
use wardian_control::{Case, Operation, Order, Project, differences};

#[track_caller]
fn same_as_node(case: Case, files: &[(&str, &str)]) {
    let (node, sandbox) = Project::new(case, files).on_both_sides(Operation::Update, Project::natively_cached);
    assert!(!node.assert_ok().output.is_empty());
    sandbox.assert_clean();
    if let Some(differences) = differences(&node, &sandbox, Order::Same) {
        panic!("{differences}");
    }
}

fn javascript() -> Case {
    serde_json::from_value(json!({"options": {"typescript": false}})).unwrap()
}

#[track_caller]
fn fails_with(files: &[(&str, &str)], expected: &[&str]) {
    let run = Project::new(Case::default(), files).in_sandbox(Operation::Update);
    assert_eq!(run.outcome.reports.len(), 1, "{}", run.outcome.text);
    for text in expected {
        assert!(run.outcome.text.contains(text), "no {text:?} in:\n{}", run.outcome.text);
    }
}

#[test]
fn commonjs_resolves_as_in_node() {
    let index = r##"
        const attempt = (name) => { try { return require(name); } catch (error) { return error.code ?? error.name; } };
        const names = ["./twin", "./twin/", "./data", "./cycle-a", "./missing", "./broken.json", "#own", "project/self",
            "mapped", "mapped/parts/one", "mapped/parts/private/two", "mapped/main.js", "old", "old/lib/main", "node:nothing"];
        for (const name of names) console.log(name, JSON.stringify(attempt(name)));
        console.log(require.resolve("old").slice(__dirname.length), module.children.length, require.main === module);
        const first = require("./data");
        delete require.cache[require.resolve("./data")];
        console.log(first === require("./data"));
    "##;
    let exports = r#"{"exports": {".": {"import": "./no.js", "node": {"require": "./main.js"}},
        "./parts/*": "./lib/*.js", "./parts/private/*": null}}"#;
    same_as_node(
        javascript(),
        &[
            (
                "package.json",
                r##"{"name": "project", "imports": {"#own": "./twin.js"}, "exports": {"./self": "./twin.js"}}"##,
            ),
            ("index.js", index),
            ("twin.js", "#!/usr/bin/env node\nmodule.exports = 'the file'; // with no newline"),
            ("twin/index.js", "\u{feff}module.exports = 'the folder';\r\n"),
            ("data.json", "\u{feff}{\"size\": 2}"),
            ("broken.json", "{"),
            ("cycle-a.js", "exports.early = 1; exports.seen = require('./cycle-b').seen;"),
            ("cycle-b.js", "exports.seen = Object.keys(require('./cycle-a'));"),
            ("node_modules/mapped/package.json", exports),
            ("node_modules/mapped/main.js", "module.exports = 'main';"),
            ("node_modules/mapped/lib/one.js", "module.exports = 'one';"),
            ("node_modules/mapped/lib/private/two.js", "module.exports = 'two';"),
            ("node_modules/old/package.json", r#"{"main": "lib/main"}"#),
            ("node_modules/old/lib/main.js", "this.isExports = this === module.exports;"),
        ],
    );
}

#[test]
fn modules_and_commonjs_mix_as_in_node() {
    let index = r#"
        import "./first.js";
        import whole, * as named from "./second.cjs";
        import data from "./data.json" with { type: "json" };
        import { count, bump } from "./live.js";
        import { join } from "node:path";
        import { createRequire } from "node:module";
        const require = createRequire(import.meta.url);
        bump();
        console.log(Object.keys(named), whole.hidden, named.passed, data, count, join("a", "b"));
        console.log(import.meta.filename.endsWith("/index.js"), import.meta.resolve("./x.js") === new URL("x.js", import.meta.url).href);
        console.log(Object.keys(require("./with-default.js")), require("./live.js").count, require("./loose/detected.js").kind);
        for (const name of ["./waits.js", "./throws.js"]) {
            try { require(name); } catch (error) { console.log(error.code ?? error.message); }
        }
        console.log((await import("./waits.js")).late, await import("./missing.js").catch((error) => error.code));
        console.log(await whole.load());
    "#;
    let second = "console.log('second'); exports.shown = 1; exports['hid' + 'den'] = 2;
        exports.load = async () => (await import('./live.js')).count;
        var __exportStar = (from, to) => Object.assign(to, from); __exportStar(require('./third.cjs'), exports);";
    same_as_node(
        javascript(),
        &[
            ("package.json", r#"{"name": "project", "type": "module"}"#),
            ("index.js", index),
            ("first.js", "console.log('first');"),
            ("second.cjs", second),
            ("third.cjs", "exports.passed = 3;"),
            ("data.json", "[1]"),
            ("live.js", "export let count = 0; export const bump = () => count++;"),
            ("with-default.js", "export default 1; export const other = 2;"),
            ("waits.js", "export const late = await Promise.resolve('late');"),
            ("throws.js", "throw new Error('thrown while loading');"),
            ("loose/package.json", "{}"),
            ("loose/detected.js", "export const kind = 'module';"),
        ],
    );
}

#[test]
fn types_are_dropped_and_constants_inlined_as_by_a_whole_program() {
    let index = r#"
        import { Size, Shape } from "./shapes";
        import { Level } from "levels";
        export { Shape } from "./shapes";
        const describe = (shape: Shape) => [Size.Large, Level.High, shape.sides];
        console.log(describe({ sides: 3 }), describe.toString());
    "#;
    same_as_node(
        Case { type_check: true, ..Case::default() },
        &[
            ("index.ts", index),
            ("tsconfig.json", "// A comment.\n{\"compilerOptions\": {\"types\": [], \"skipLibCheck\": true,},}"),
            ("shapes.ts", "export * from './sizes'; export interface Shape { sides: number }"),
            ("sizes.ts", "export const enum Size { Small, Large = 'L' }"),
            ("node_modules/levels/package.json", r#"{"name": "levels", "types": "types.d.ts"}"#),
            ("node_modules/levels/index.js", ""),
            ("node_modules/levels/types.d.ts", "export declare const enum Level { High = 9 }"),
        ],
    );
}

#[test]
fn an_edit_to_a_constant_or_to_the_config_reaches_the_files_that_use_it() {
    let index = "import { Size } from './sizes'; console.log(Size.Large, (async () => 1).toString());";
    let project = Project::new(
        Case::default(),
        &[
            ("index.ts", index),
            ("sizes.ts", "export const enum Size { Large = 1 }"),
            ("tsconfig.json", r#"{"extends": "./base.json"}"#),
            ("base.json", "{}"),
        ],
    );
    let printed = || project.in_sandbox(Operation::Update).assert_clean().output.join("\n");
    assert_eq!(printed(), "1 async () => 1");
    project.write("sizes.ts", "export const enum Size { Large = 2 }");
    assert_eq!(printed(), "2 async () => 1");
    project.write("tsconfig.json", r#"{"compilerOptions": {"target": "es2016"}}"#);
    assert!(printed().starts_with("2 () => __awaiter("));
}

#[test]
fn what_cannot_be_loaded_is_reported_at_the_users_line() {
    fails_with(&[("index.ts", "const a = 1;\nconst b: = 2;")], &["SyntaxError", "index.ts:2:10"]);
    fails_with(&[("index.js", "\n\nlet a = ;")], &["SyntaxError", "index.js:3:"]);
    fails_with(&[("index.ts", ""), ("tsconfig.json", r#"{"compilerOptions": {"x": 1}}"#)], &["tsconfig.json: Unknown"]);
    fails_with(&[("index.ts", ""), ("tsconfig.json", "{\n  \"compilerOptions\": 3 3")], &["tsconfig.json:2:"]);
    fails_with(&[("other.ts", "")], &["no entry point"]);
    let module = ("package.json", r#"{"type": "module"}"#);
    fails_with(&[module, ("index.ts", "\nimport 'absent';")], &["Cannot find module 'absent'", "index.ts:2:8"]);
    fails_with(
        &[module, ("index.ts", "\nawait new Promise(() => {});")],
        &["the top-level code waits", "index.ts:2:1"],
    );
    fails_with(
        &[
            ("index.ts", "\nimport 'fast';"),
            ("node_modules/fast/index.js", "require('./addon')"),
            ("node_modules/fast/addon.node", ""),
        ],
        &["the native addon", "fast/addon.node", "index.ts:2:1"],
    );
}

#[test]
fn a_typescript_that_is_a_native_program_is_named() {
    let case = Case { install: vec!["@pulumi/pulumi".into()], ..Case::default() };
    let manifest = r#"{"name": "typescript", "version": "7.1.2"}"#;
    let project = Project::new(case, &[("index.ts", ""), ("node_modules/typescript/package.json", manifest)]);
    let text = project.in_sandbox(Operation::Update).outcome.text;
    assert!(text.contains("TypeScript 7.1.2 is a native program"), "{text}");
}

#[test]
fn a_program_that_was_compiled_ahead_is_reported_at_its_source() {
    let map = r#"{"version": 3, "sources": ["../src/main.ts"], "names": [], "mappings": "AAEA"}"#;
    fails_with(
        &[
            ("package.json", r#"{"main": "bin/main.js"}"#),
            ("bin/main.js", "throw new Error('compiled');\n//# sourceMappingURL=main.js.map\n"),
            ("bin/main.js.map", map),
            ("src/main.ts", "type A = 1;\n\nthrow new Error('compiled');"),
        ],
        &["src/main.ts:3:1"],
    );
}

#[test]
fn an_sdk_without_a_seam_is_refused() {
    fails_with(
        &[
            ("index.js", ""),
            ("node_modules/@pulumi/pulumi/package.json", r#"{"name": "@pulumi/pulumi", "version": "4.0.0"}"#),
            ("node_modules/@pulumi/pulumi/index.js", "require('./output');"),
            ("node_modules/@pulumi/pulumi/output.js", "exports.Output = class {};"),
        ],
        &["cannot run this version of @pulumi/pulumi, which lacks `apply`"],
    );
}
