//! Uses Terraform's `local` provider, which opens any path that it is given.

use std::collections::BTreeMap;

use wardian::prelude::*;

pub fn run(stack: &Stack) -> Result<()> {
    let config = stack.config();
    let Some(source) = config.get::<String>("local")? else { return Ok(()) };
    let parameters = match source.split_once('@') {
        Some((url, version)) => format!(r#"{{"remote":{{"url":{url:?},"version":{version:?}}}}}"#),
        None => format!(r#"{{"local":{{"path":{source:?}}}}}"#),
    };
    let local = Package::new("terraform-provider").version("0.0.0-dev").parameterized("local", "0.0.0", parameters);
    let local = local.register();

    for (name, path) in config.get::<BTreeMap<String, String>>("read")?.unwrap_or_default() {
        let file = Invoke::new("local:index/getFile:getFile").input("filename", path).options(|o| o.package(&local));
        // A file that is not text is read, and then fails on its way back.
        let was_read =
            file.call::<Value>().map(|_| true).recover(|error| Ok(!error.to_string().contains("cannot be read")));
        stack.export(&name, was_read);
    }
    if let Some(path) = config.get::<String>("write")? {
        let file = Resource::custom("local:index/file:File", "file").input("filename", path).input("content", "mine");
        file.options(|o| o.package(&local)).create();
    }
    Ok(())
}
