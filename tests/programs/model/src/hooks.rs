//! Resource hooks and error hooks.

use wardian::prelude::*;
use wardian::{ErrorHook, Hook, Properties};

use crate::parts::*;

cases![lifecycle, leaving, lenient, retrying, misbehaving, half_created, twins, sibling, curious];

async fn lifecycle(stack: Stack) -> Result<()> {
    let [bc, ac, bu, au, bd, ad] = ["bc", "ac", "bu", "au", "bd", "ad"].map(|name| {
        let hook = Hook::new(name, async move |event| {
            let sides = [&event.old_inputs, &event.old_outputs, &event.new_inputs, &event.new_outputs];
            let read = |side: &Properties| Ok(side.get::<u32>("value")?.unwrap_or(0));
            let values = sides.into_iter().map(read).collect::<Result<Vec<_>>>()?;
            log::info(format!("hook {name} on {} {:?} {values:?}", event.name, event.id));
            Ok(())
        });
        hook.register()
    });
    let previewed = announcer("previewed").on_preview().register();
    let finished = announcer("finished").register();
    announcer("idle").register();
    let stage = stage(&stack)?;
    group("group").options(|o| o.after_create(&finished)).create(|_| {
        echo("watched", stage)
            .options(|o| o.before_create(&previewed).before_create(&bc).after_create(&ac))
            .options(|o| o.before_update(&bu).after_update(&au).before_delete(&bd).after_delete(&ad))
            .create();
        Ok(())
    })
}

/// The resource leaves the program at the second stage, and its hook then runs after the main function has returned.
async fn leaving(stack: Stack) -> Result<()> {
    let (address, variant) = (value(&echo("pager", "ops").create()), variant(&stack)?);
    let needed = address.clone();
    let farewell = Hook::new("farewell", async move |event| {
        wardian::sleep(std::time::Duration::from_millis(5)).await;
        match variant.as_str() {
            "error" => bail!("it is still in use"),
            "panic" => panic!("the pager is off"),
            _ => log::info(format!("telling {} about {}", needed.clone().await.known()?.value(), event.name)),
        }
        Ok(())
    });
    let farewell = farewell.needs(&address).register();
    if stage(&stack)? == 1 {
        echo("guest", 1).options(|o| o.before_delete(&farewell)).create();
    }
    Ok(())
}

async fn lenient(_: Stack) -> Result<()> {
    let check = Hook::new("check", async |_| bail!("the check did not pass")).ignore_errors().register();
    let checked = echo("checked", "a").options(|o| o.before_create(&check).after_create(&check)).create();
    echo("user", value(&checked)).create();
    Ok(())
}

async fn retrying(stack: Stack) -> Result<()> {
    let variant = variant(&stack)?;
    let retry = ErrorHook::new("retry", async move |failure| {
        log::info(format!("{} of {} failed {} times", failure.operation, failure.step.name, failure.errors.len()));
        if variant == "error" {
            bail!("cannot decide");
        }
        Ok(variant != "never")
    })
    .register();
    let flaky = failing("flaky").input("failures", 2).options(|o| o.on_error(&retry)).create();
    echo("user", value(&flaky)).create();
    Ok(())
}

async fn misbehaving(stack: Stack) -> Result<()> {
    let variant = variant(&stack)?;
    let (is_after, is_on_group) = (variant == "after", variant == "await-own");
    let (own, set_own) = Output::<String>::deferred();
    let check = Hook::new("check", async move |_| match variant.as_str() {
        "panic" => panic!("the check blew up"),
        "declare" => {
            echo("extra", 1).create();
            Ok(())
        }
        "invoke" => lookup("x").call::<Found>().await.known().map(drop),
        "await-own" => own.clone().await.known().map(drop),
        _ => bail!("the check did not pass"),
    })
    .register();
    if is_on_group {
        let home = group("victim").options(|o| o.after_create(&check)).create(|home| Ok(home.clone()))?;
        set_own.set(value(&echo("user", "a").options(|o| o.depends_on(&home)).create()));
        return Ok(());
    }
    let victim =
        echo("victim", "a").options(|o| if is_after { o.after_create(&check) } else { o.before_create(&check) });
    echo("user", value(&victim.create())).create();
    Ok(())
}

/// The Fail is never created, so a destroy never learns its value.
async fn half_created(_: Stack) -> Result<()> {
    let farewell = announcer("farewell").register();
    let first = echo("first", 1).options(|o| o.before_delete(&farewell)).create();
    let broken = failing("broken").options(|o| o.depends_on(&first)).create();
    value(&broken).then(|name| Ok(echo(format!("after-{name}"), 1).create()));
    Ok(())
}

async fn twins(_: Stack) -> Result<()> {
    let one = announcer("twin").register();
    let other = announcer("twin").register();
    echo("watched", 1).options(|o| o.before_create(&one).after_create(&other)).create();
    Ok(())
}

/// The Slow is still being created when the Fail fails.
async fn sibling(_: Stack) -> Result<()> {
    let created = announcer("created").register();
    slow("database", 1500).options(|o| o.after_create(&created)).create();
    failing("broken")
        .options(|o| o.depends_on(slow("delay", 300).options(|o| o.after_create(&created)).create()))
        .create();
    Ok(())
}

async fn curious(_: Stack) -> Result<()> {
    let tell = Hook::new("tell", async |event| {
        let password = event.new_outputs.output::<String>("password").await.known()?;
        let retained = event.new_options.get::<bool>("retainOnDelete")?;
        log::info(format!("saw {}, secret: {}, retained: {retained:?}", password.value(), password.is_secret()));
        Ok(())
    })
    .register();
    generated("vault").options(|o| o.after_create(&tell).retain_on_delete(true)).create();
    Ok(())
}
