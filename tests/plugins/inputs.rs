//! How a provider reads its inputs, and what it says of its author's mistakes.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use wardian::prelude::*;
use wardian::provider::{Construct, Object, Provider, Schema};

use crate::question::{ask, value};

#[derive(Schema)]
struct Order {
    #[schema(default = 1)]
    count: u8,
    size: Option<Size>,
    notes: Option<Vec<Output<String>>>,
    whole: Option<Output<BTreeMap<String, Size>>>,
    #[schema(secret)]
    card_number: Option<Output<String>>,
    gift: Option<Box<Gift>>,
}

#[derive(Schema)]
enum Size {
    Small,
    ExtraLarge,
}

#[derive(Schema)]
struct Gift {
    to: String,
}

/// The arguments as a method gets them.
fn echoed(mut arguments: Json) -> Result<wardian_value::Value, String> {
    arguments["__self__"] = json!("@");
    ask(json!({"kind": "call", "token": "p:index:C/echo", "inputs": arguments}), async |_| {
        Provider::new("p", "1.0.0").method("p:index:C/echo", "", |_, order: Order| Ok(order)).serve()
    })
}

#[test]
fn each_output_has_the_marks_of_its_own_part() {
    for (given, read) in [
        (json!({"size": "extraLarge", "gift": null}), json!({"count": 1, "size": "extraLarge"})),
        (json!({"notes": ["a", "?", {"$": "c"}]}), json!({"count": 1, "notes": ["a", "?", {"$": "c"}]})),
        (json!({"notes": {"$": ["a", "?"]}}), json!({"count": 1, "notes": [{"$": "a"}, {"$": "?"}]})),
        (json!({"whole": {"a": "small", "b": "?"}}), json!({"count": 1, "whole": "?"})),
        (json!({"whole": {"a": {"$": "small"}}}), json!({"count": 1, "whole": {"$": {"a": "small"}}})),
        (json!({"cardNumber": "4242", "count": 2}), json!({"cardNumber": {"$": "4242"}, "count": 2})),
    ] {
        assert_eq!(echoed(given), Ok(value(read)));
    }
}

#[test]
fn an_input_that_does_not_fit_is_named() {
    for (given, place, problem) in [
        (json!({"count": "?"}), "count", "must be a plain value, and is unknown in this run"),
        (json!({"notes": "?"}), "notes", "must be a plain value, and is unknown in this run"),
        (json!({"gift": {"$": {"to": "mother"}}}), "gift.to", "must be a plain value, and is secret"),
        (json!({"count": 300}), "count", "is mistyped: invalid value: integer `300`, expected u8"),
        (json!({"notes": ["a", 1]}), "notes[1]", "is mistyped: expected a string, found integer `1`"),
        (json!({"notes": "a"}), "notes", "must be a list"),
        (json!({"gift": {}}), "gift.to", "is missing"),
        (json!({"gift": {"too": "a"}}), "gift.too", "is not in its schema, which has `to`"),
        (
            json!({"whole": {"a": {"$": "huge"}}}),
            "whole.a",
            "is \"[secret]\", and must be one of `small`, `extraLarge`",
        ),
    ] {
        assert_eq!(echoed(given), Err(format!("argument `{place}` of `p:index:C/echo` {problem}")));
    }
}

#[derive(Schema)]
struct Shop;

impl Construct for Shop {
    const TYPE: &str = "p:index:Shop";
    type Args = Order;

    fn construct(_: &Stack, _: &str, _: Order) -> Result<Self> {
        Ok(Self)
    }
}

fn mistake(question: Json, provider: fn() -> Provider) -> String {
    ask(question, async move |_| provider().serve()).unwrap_err()
}

fn shop() -> Provider {
    Provider::new("p", "1.0.0").component::<Shop>()
}

fn shop_with<Args: Object>() -> Provider {
    shop().method("p:index:Shop/visit", "", |_, _: Args| Ok(()))
}

#[test]
fn a_mistake_in_a_provider_is_reported() {
    #[derive(Schema)]
    struct Gift {
        again: Option<Vec<Gift>>,
    }

    #[derive(Schema)]
    struct Exposed {
        #[schema(secret)]
        pin: String,
    }

    let describing = |provider| mistake(json!({"kind": "describe-provider"}), provider);
    assert_eq!(
        describing(|| Provider::new("q", "1.0.0").component::<Shop>()),
        "the type `p:index:Shop` is not in this provider"
    );
    assert_eq!(describing(|| shop().component::<Shop>()), "two components have the type `p:index:Shop`");
    assert_eq!(describing(shop_with::<Gift>), "two types have the name `Gift`");
    assert_eq!(describing(shop_with::<Exposed>), "the input `pin` is secret and plain");
    assert_eq!(
        describing(|| shop().method("p:index:Shed/visit", "", |_, (): ()| Ok(()))),
        "the method `p:index:Shed/visit` belongs to no component of this provider"
    );
    assert_eq!(
        mistake(json!({"kind": "construct", "type": "p:index:Shed"}), shop),
        "the provider `p` has no `p:index:Shed`"
    );
    assert_eq!(mistake(json!({"kind": "describe-policies"}), shop), "`p` is a provider, and was run as something else");
}
