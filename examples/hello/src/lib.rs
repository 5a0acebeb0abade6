//! Configuration, a secret, a component and outputs. It needs no provider and no cloud.
//!
//! Both settings are optional: `pulumi config set name Ada`, and `pulumi config set --secret token VALUE`.

use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let config = stack.config();
    let name: String = config.get("name")?.unwrap_or_else(|| "world".into());
    let token = config.get_secret("token")?.unwrap_or_else(|| Output::secret("change me".to_owned()));

    let greeter = Greeter::new("front-door", &name, &token)?;

    stack.export("greeting", &greeter.greeting);
    stack.export("length", greeter.greeting.map(|text| text.chars().count()));
    stack.export("authorization", greeter.authorization);
    Ok(())
}

struct Greeter {
    greeting: Output<String>,
    /// Secret, because the token that it is made from is.
    authorization: Output<String>,
}

impl Greeter {
    fn new(name: &str, audience: &str, token: &Output<String>) -> Result<Self> {
        Component::new("hello:index:Greeter", name).create(|component| {
            let audience = Stash::new(format!("{name}-audience")).input(audience).create();
            let token = Stash::new(format!("{name}-token")).input(token).create();

            let greeting = interpolate!("Hello, {}!", audience.input::<String>());
            component.export("greeting", &greeting);
            Ok(Self { greeting, authorization: interpolate!("Bearer {}", token.input::<String>()) })
        })
    }
}
