//! Asks the engine for something, with the configuration keys `inputs` and `options`, by one of the ways that lead there.

use std::collections::BTreeMap;

use wardian::prelude::*;
use wardian::{Archive, Asset, InvokeTransform, Options, Properties, StateMigration, Transform};

use crate::ECHO;

type Map = BTreeMap<String, Value>;

pub fn run(stack: &Stack, way: &str, token: &str) -> Result<String> {
    let read = |key| Ok::<_, Error>(stack.config().get::<Map>(key)?.unwrap_or_default());
    let inputs: Map = read("inputs")?.into_iter().map(|(key, value)| (key, located(value))).collect();
    let options = read("options")?;
    let text = |key| if let Some(Value::String(text)) = options.get(key) { text.as_str() } else { "" };
    let transform = {
        let (inputs, options) = (inputs.clone(), options.clone());
        Transform::new(async move |resource| {
            if resource.custom {
                add(&mut resource.inputs, &inputs);
                set(&mut resource.options, &options);
            }
            Ok(())
        })
    };
    let (custom, invoke) = (|| Resource::custom(token, "made"), || Invoke::new(token));
    match way {
        "custom" => _ = custom().inputs(&inputs).options(|o| set(o, &options)).create(),
        "secret" => _ = custom().input("value", Output::secret(inputs)).create(),
        "remote" => _ = Resource::remote(token, "made").inputs(&inputs).options(|o| set(o, &options)).create(),
        "read" => _ = Resource::read(token, "made", "id").inputs(&inputs).options(|o| set(o, &options)).create(),
        "exists" => _ = Resource::exists(token, "id").inputs(&inputs).call::<bool>(),
        "invoke" => {
            let (version, url) = (options.get("version"), options.get("pluginDownloadURL"));
            _ = invoke().inputs(&inputs).options(|o| o.version(version).plugin_download_url(url)).call::<Value>();
        }
        "method" => {
            _ = Resource::remote("test:index:Remote", "receiver").create().method(token).inputs(&inputs).call::<Value>()
        }
        "export" => stack.export("made", inputs),
        "stack" => _ = StackReference::new(token).create(),
        "package" => {
            let mut package =
                Package::new(token).version(text("version")).plugin_download_url(text("pluginDownloadURL"));
            if options.contains_key("parameterization") {
                package = package.parameterized(text("parameterization"), "1.0.0", "any/provider");
            }
            let package = package.register();
            Resource::custom(ECHO, "made").options(|o| o.package(&package)).create();
        }
        "transform" => _ = custom().options(|o| o.transform(transform)).create(),
        "stack-transform" => {
            stack.transform(transform);
            custom().create();
        }
        // The child of a remote component is the engine's, and this transform alone is the program's.
        "child-transform" => _ = Resource::remote(token, "made").options(|o| o.transform(transform)).create(),
        "invoke-transform" => {
            stack.transform_invokes(InvokeTransform::new(async move |invoke| {
                add(&mut invoke.inputs, &inputs);
                invoke.options.version(options.get("version")).plugin_download_url(options.get("pluginDownloadURL"));
                Ok(())
            }));
            invoke().call::<Value>();
        }
        _ => bail!("there is no way `{way}`"),
    }
    Ok(String::new())
}

/// Turns a text such as `asset:PATH` into that asset or archive.
fn located(value: Value) -> Value {
    let Value::String(text) = &value else { return value };
    match text.split_once(':').map(|(kind, rest)| (kind, rest.to_owned())) {
        Some(("asset", path)) => Value::Asset(Asset::Path(path)),
        Some(("asset-uri", uri)) => Value::Asset(Asset::Uri(uri)),
        Some(("archive", path)) => Value::Archive(Archive::Path(path)),
        Some(("archive-uri", uri)) => Value::Archive(Archive::Uri(uri)),
        Some(("member", rest)) => {
            Value::Archive(Archive::Members([("one".into(), located(Value::String(rest)))].into()))
        }
        _ => value,
    }
}

fn add(properties: &mut Properties, inputs: &Map) {
    for (key, value) in inputs {
        properties.set(key, value);
    }
}

fn set<'a>(options: &'a mut Options, wanted: &Map) -> &'a mut Options {
    for (key, value) in wanted {
        match (key.as_str(), value) {
            ("version", _) => options.version(value),
            ("pluginDownloadURL", _) => options.plugin_download_url(value),
            ("replacementTrigger", _) => options.replacement_trigger(located(value.clone())),
            ("envVarMappings", Value::String(variable)) => options.env_var_mapping(variable, "TEST_TOKEN"),
            ("stateMigrations", _) => options.state_migration(StateMigration::new(async |_| Ok(()))),
            _ => panic!("there is no option `{key}`"),
        };
    }
    options
}
