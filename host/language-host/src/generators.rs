//! Runs the code generators, which block, and fetches the schemas that they ask the Pulumi CLI for.

use tokio::runtime::Handle;
use wardian_engine_grpc::grpc;
use wardian_proto::loader::GetSchemaRequest;
use wardian_rust_codegen::project::SchemaLoader;

use self::service::loader_client::LoaderClient;

mod service {
    include!(concat!(env!("OUT_DIR"), "/codegen.rs"));
}

/// Runs a generator on another thread, since a large schema takes seconds, during which the plugin must still answer.
///
/// `loader_target` is the address of the CLI's schema loader, and is empty for a command that has none.
pub(crate) async fn run<T: Send + 'static>(
    loader_target: String,
    generator: impl FnOnce(&dyn SchemaLoader) -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    let loader = CliLoader { target: loader_target, runtime: Handle::current() };
    let generated = tokio::task::spawn_blocking(move || generator(&loader)).await;
    generated.map_err(|error| format!("the generator failed: {error}"))?
}

struct CliLoader {
    target: String,
    runtime: Handle,
}

impl SchemaLoader for CliLoader {
    fn load(&self, request: GetSchemaRequest) -> Result<String, String> {
        if self.target.is_empty() {
            return Err("this command cannot load schemas; run `pulumi package add` on the file instead".into());
        }
        self.runtime.block_on(fetch(&self.target, request))
    }
}

async fn fetch(target: &str, request: GetSchemaRequest) -> Result<String, String> {
    let channel = grpc::channel(target).map_err(|error| error.to_string())?;
    let mut loader = LoaderClient::new(channel).max_decoding_message_size(grpc::MAX_MESSAGE_BYTES);
    let response = loader.get_schema(request).await.map_err(|status| match status.message() {
        "" => status.code().description().to_lowercase(),
        message => message.to_owned(),
    })?;
    String::from_utf8(response.into_inner().schema).map_err(|error| error.to_string())
}
