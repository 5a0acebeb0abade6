//! Resource options. With the variant `own` or `stack`, a transform that changes nothing sees them all.

use std::time::Duration;

use wardian::prelude::*;
use wardian::{Alias, ErrorHook, Options, Transform};

use crate::parts::*;

cases![stored, effects, aliases, moved, providers, protected, misplaced];

/// Returns what gives a resource the variant's transform.
fn unchanging(stack: &Stack) -> Result<impl Fn(&mut Options) -> &mut Options + Copy + use<>> {
    let identity = || Transform::new(async |_| Ok(()));
    let variant = variant(stack)?;
    if variant == "stack" {
        stack.transform(identity());
    }
    let own = variant == "own";
    fn setter<F: Fn(&mut Options) -> &mut Options>(set: F) -> F {
        set
    }
    Ok(setter(move |o| if own { o.transform(identity()) } else { o }))
}

async fn stored(stack: Stack) -> Result<()> {
    let same = unchanging(&stack)?;
    let downloads: String = stack.config().require("downloads")?;
    let [first, second, third, source] = ["first", "second", "third", "source"].map(|name| echo(name, name).create());
    let explicit = Resource::provider("test", "explicit")
        .options(|o| same(o).env_var_mapping("OUTER_TOKEN", "INNER_TOKEN"))
        .create();
    let hooks = ["bc", "ac", "bu", "au", "bd", "ad"].map(|name| announcer(name).register());
    let retry = ErrorHook::new("oe", async |_| Ok(false)).register();
    let seconds = Duration::from_secs;
    echo("everything", value(&source))
        .input("token", "plain-at-first")
        .options(|o| same(o).provider(&explicit).depends_on(&first).deleted_with(&second).replace_with(&third))
        .options(|o| o.protect(true).retain_on_delete(true).replacement_trigger(object! { "at" => 1 }))
        .options(|o| o.ignore_changes(["a", "b.c"]).replace_on_changes(["d"]).hide_diffs(["e"]))
        .options(|o| o.additional_secret_outputs(["token"]))
        .options(|o| o.create_timeout(Duration::from_millis(61_500)).update_timeout(seconds(62)))
        .options(|o| o.delete_timeout(seconds(63)).read_timeout(seconds(64)))
        .options(|o| o.before_create(&hooks[0]).after_create(&hooks[1]).before_update(&hooks[2]))
        .options(|o| o.after_update(&hooks[3]).before_delete(&hooks[4]).after_delete(&hooks[5]).on_error(&retry))
        .create();
    echo("versioned", 1).options(|o| same(o).version("1.0.0")).create();
    echo("downloaded", 1)
        .options(|o| same(o).version("1.0.0").plugin_download_url(&downloads).plugin_checksum("plan9-arm", [0xab; 32]))
        .create();
    group("guarded").options(|o| same(o).protect(true).retain_on_delete(true).deleted_with(&second)).create(|_| {
        echo("heir", 1).create();
        echo("rebel", 1).options(|o| o.protect(false).retain_on_delete(false)).create();
        Ok(())
    })
}

async fn effects(stack: Stack) -> Result<()> {
    let (same, stage) = (unchanging(&stack)?, stage(&stack)?);
    let (created, deleted) = (announcer("created").register(), announcer("deleted").register());
    echo("plain", stage).options(same).create();
    echo("ignoring", stage).options(|o| same(o).ignore_changes(["value"])).create();
    echo("imported", "existing").options(|o| same(o).import("existing")).create();
    let replaced = echo("replaced", stage)
        .options(|o| same(o).replace_on_changes(["value"]).after_create(&created).after_delete(&deleted))
        .create();
    generated("vacating")
        .input("stage", stage)
        .options(|o| same(o).delete_before_replace(true).after_create(&created).after_delete(&deleted))
        .create();
    echo("follower", 1).options(|o| same(o).replace_with(&replaced)).create();
    echo("triggered", 1).options(|o| same(o).replacement_trigger(stage)).create();
    let steady = echo("steady", "steady").create();
    echo("untriggered", 1).options(|o| same(o).replacement_trigger(value(&steady))).create();
    Ok(())
}

async fn aliases(stack: Stack) -> Result<()> {
    let same = unchanging(&stack)?;
    let home = group("home").create(|home| Ok(home.clone()))?;
    let member = |_: &Component| {
        echo("member", 1).create();
        Ok(())
    };
    if stage(&stack)? == 1 {
        for name in ["old-name", "old-urn", "adopted"] {
            echo(name, 1).create();
        }
        Resource::custom("test:legacy:Echo", "retyped").input("value", 1).create();
        for name in ["evicted", "evicted-by-urn"] {
            echo(name, 1).options(|o| o.parent(&home)).create();
        }
        return Component::new("model:legacy:Group", "team").create(member);
    }
    let urn = format!("urn:pulumi:{}::{}::{ECHO}::old-urn", stack.name(), stack.project());
    echo("new-name", 1)
        .options(|o| same(o).alias(Alias::new().name("never")).alias(Alias::new().name("old-name")))
        .create();
    echo("new-urn", 1).options(|o| same(o).alias(Alias::urn(urn))).create();
    echo("retyped", 1).options(|o| same(o).alias(Alias::new().type_token("test:legacy:Echo"))).create();
    echo("adopted", 1).options(|o| same(o).parent(&home).alias(Alias::new().no_parent())).create();
    echo("evicted", 1).options(|o| same(o).alias(Alias::new().parent(&home))).create();
    echo("evicted-by-urn", 1).options(|o| same(o).alias(Alias::new().parent(home.urn()))).create();
    group("team").options(|o| same(o).alias(Alias::new().type_token("model:legacy:Group"))).create(member)
}

async fn moved(stack: Stack) -> Result<()> {
    let same = unchanging(&stack)?;
    echo("moved", 1).options(|o| same(o).alias(Alias::new().stack("former").project("elsewhere"))).create();
    Ok(())
}

async fn providers(stack: Stack) -> Result<()> {
    let same = unchanging(&stack)?;
    let (east, west) = (provider("east", "east"), provider("west", "west"));
    echo("by-default", 1).options(same).create();
    let parent = echo("explicit", 1).options(|o| same(o).provider(&east)).create();
    echo("child-of-custom", 1).options(|o| same(o).parent(&parent)).create();
    echo("from-list", 1).options(|o| same(o).providers([&west])).create();
    remote("remote-explicit", 1).options(|o| same(o).provider(&west)).create();
    group("outer").options(|o| same(o).providers([&east])).create(|_| {
        echo("inherited", 1).create();
        echo("overridden", 1).options(|o| o.provider(&west)).create();
        Resource::read(ECHO, "read", "some-id").create();
        remote("remote", 1).create();
        stack.export("invoked", lookup("x").call::<Found>().map(|found| found.prefix));
        group("middle").create(|_| Ok(echo("grandchild", 1).create()))?;
        group("inner").options(|o| o.provider(&west)).create(|_| Ok(echo("nearest", 1).create())).map(drop)
    })
}

async fn protected(stack: Stack) -> Result<()> {
    if stage(&stack)? == 1 {
        echo("protected", 1).options(|o| o.protect(true)).create();
    }
    Ok(())
}

/// Each of these is a mistake of its own.
async fn misplaced(stack: Stack) -> Result<()> {
    let other = echo("other", 1).create();
    let empty = |_: &Component| Ok(());
    if variant(&stack)? == "ignored-by-the-engine" {
        group("timeout").options(|o| o.create_timeout(Duration::from_secs(1))).create(empty)?;
        group("secret-outputs").options(|o| o.additional_secret_outputs(["a"])).create(empty)?;
        group("version").options(|o| o.version("1.0.0")).create(empty)?;
        let (east, west) = (provider("east", "east"), provider("west", "west"));
        echo("two-providers", 1).options(|o| o.providers([&east, &west])).create();
        Resource::provider("test", "provided").options(|o| o.provider(&east)).create();
        Stash::new("foreign-provider").input(1).options(|o| o.provider(&east)).create();
        return Ok(());
    }
    Resource::read(ECHO, "retained-read", "id").options(|o| o.retain_on_delete(true)).create();
    group("imported-group").options(|o| o.import("id")).create(empty)?;
    echo("plain-dependency", 1).options(|o| o.depends_on("other")).create();
    echo("no-provider", 1).options(|o| o.provider(&other)).create();
    echo("wordy-flag", 1).options(|o| o.protect("yes")).create();
    echo("mapped", 1).options(|o| o.env_var_mapping("A", "B")).create();
    echo("mixed-alias", 1).options(|o| o.alias(Alias::urn("urn:pulumi:a::b::c:d:e::f").name("g"))).create();
    Ok(())
}
