//! What children inherit, and what a dependency on their parent includes.

use wardian::prelude::*;

use crate::parts::*;

cases![through_a_read, transformed, attached, attached_remote, method, many_providers];

async fn through_a_read(_: Stack) -> Result<()> {
    let europe = provider("europe", "eu");
    let existing = group("site")
        .options(|o| o.protect(true))
        .create(|_| Ok(Resource::read(ECHO, "existing", "found").options(|o| o.provider(&europe)).create()))?;
    let child = echo("child", 1).options(|o| o.parent(&existing)).create();
    echo("grandchild", 1).options(|o| o.parent(&child)).create();
    Ok(())
}

async fn transformed(_: Stack) -> Result<()> {
    let (parent, europe) = (echo("parent", 1).create(), provider("europe", "eu"));
    let unchanged = wardian::Transform::new(async |_| Ok(()));
    group("site").options(|o| o.parent(&parent).provider(&europe).transform(unchanged)).create(|_| {
        echo("child", 1).create();
        Ok(())
    })
}

async fn attached(_: Stack) -> Result<()> {
    let site = group("site").create(|site| Ok(site.clone()))?;
    let inner = group("inner").options(|o| o.parent(&site)).create(|inner| Ok(inner.clone()))?;
    slow("before", 200).options(|o| o.parent(&site)).create();
    slow("deeper", 200).options(|o| o.parent(&inner)).create();
    let dependant = echo("dependant", "a").options(|o| o.depends_on(&site)).create();
    echo("after", value(&dependant)).options(|o| o.parent(&site)).create();
    Ok(())
}

async fn attached_remote(_: Stack) -> Result<()> {
    let built = remote("built", 1).create();
    slow("before", 200).options(|o| o.parent(&built)).create();
    echo("dependant", 1).options(|o| o.depends_on(&built)).create();
    Ok(())
}

async fn many_providers(stack: Stack) -> Result<()> {
    let providers = Vec::from_iter((0..200).map(|index| Resource::provider(&format!("cloud{index}"), "own").create()));
    let is_shared = variant(&stack)? == "shared";
    let site = group("site").options(|o| if is_shared { o.providers(&providers) } else { o });
    let site = site.create(|site| Ok(site.clone()))?;
    for index in 0..1000 {
        let child = group(&format!("child-{index}")).options(|o| o.parent(&site));
        let child = child.options(|o| if is_shared { o } else { o.providers(&providers) });
        child.create(|child| Ok(child.urn()))?.await.known()?;
    }
    Ok(())
}

/// A provider may declare resources while it serves a method.
async fn method(stack: Stack) -> Result<()> {
    let built = remote("built", 1).create();
    let shout = move || built.method("test:index:Remote/shout");
    match variant(&stack)?.as_str() {
        "recovered" => _ = shout().call::<Value>().recover(|_| Ok(Value::Null)),
        "dropped" => drop(shout()),
        "in_map" => _ = Output::<String>::from("a").map(move |text| shout().input("text", text).call::<Value>()),
        "in_then" => {
            let unknown = value(&generated("source").create());
            unknown.then(move |text| Ok(shout().input("text", text).call::<Value>()));
        }
        _ => _ = echo("made-by-the-method", 1).create(),
    }
    Ok(())
}
