//! tonic's clients and servers for Pulumi's services.
//!
//! Make them with the functions here, which apply [`MAX_MESSAGE_BYTES`]. Their own `new` refuses more than 4 MiB.

use tonic::transport::Channel;

use crate::{AddressError, transport};

include!(concat!(env!("OUT_DIR"), "/pulumirpc.rs"));

/// The engine's own limit on a message, which holds in both directions.
pub const MAX_MESSAGE_BYTES: usize = 400 * 1024 * 1024;

/// A channel to `host:port`, which connects on its first call. It must be made inside a tokio runtime.
pub fn channel(address: &str) -> Result<Channel, AddressError> {
    Ok(transport::endpoint(address)?.connect_lazy())
}

#[cfg(feature = "testing")]
pub fn connect_language_runtime(channel: Channel) -> language_runtime_client::LanguageRuntimeClient<Channel> {
    language_runtime_client::LanguageRuntimeClient::new(channel)
        .max_decoding_message_size(MAX_MESSAGE_BYTES)
        .max_encoding_message_size(MAX_MESSAGE_BYTES)
}

macro_rules! servers {
    ($($serve:ident($service:path) -> $server:ty;)*) => {$(
        pub fn $serve<T: $service>(service: T) -> $server {
            <$server>::new(service)
                .max_decoding_message_size(MAX_MESSAGE_BYTES)
                .max_encoding_message_size(MAX_MESSAGE_BYTES)
        }
    )*};
}

servers! {
    serve_analyzer(analyzer_server::Analyzer) -> analyzer_server::AnalyzerServer<T>;
    serve_provider(resource_provider_server::ResourceProvider) -> resource_provider_server::ResourceProviderServer<T>;
    serve_callbacks(callbacks_server::Callbacks) -> callbacks_server::CallbacksServer<T>;
    serve_language_runtime(language_runtime_server::LanguageRuntime) -> language_runtime_server::LanguageRuntimeServer<T>;
}

#[cfg(feature = "testing")]
servers! {
    serve_engine(engine_server::Engine) -> engine_server::EngineServer<T>;
    serve_monitor(resource_monitor_server::ResourceMonitor) -> resource_monitor_server::ResourceMonitorServer<T>;
}
