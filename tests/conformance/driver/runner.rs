//! The runner's service, `pulumirpc.testing.LanguageTest`.

use anyhow::{Result, anyhow};
use prost::Message;
use tonic::client::Grpc;
use tonic::transport::Channel;
use tonic_prost::ProstCodec;
use wardian_engine_grpc::grpc;

/// The fields that are left out would replace generated programs, or edit what is compared.
#[derive(Message)]
pub struct Preparation {
    #[prost(string, tag = "1")]
    pub language_plugin_name: String,
    #[prost(string, tag = "2")]
    pub language_plugin_target: String,
    #[prost(string, tag = "3")]
    pub snapshot_directory: String,
    /// The runner erases this first.
    #[prost(string, tag = "4")]
    pub temporary_directory: String,
    #[prost(string, tag = "5")]
    pub core_sdk_directory: String,
    #[prost(string, tag = "10")]
    pub policy_pack_directory: String,
    #[prost(string, tag = "12")]
    pub providers_directory: String,
}

#[derive(Message)]
pub struct Verdict {
    #[prost(bool, tag = "1")]
    pub success: bool,
    #[prost(string, repeated, tag = "2")]
    pub messages: Vec<String>,
    #[prost(string, tag = "3")]
    pub stdout: String,
    #[prost(string, tag = "4")]
    pub stderr: String,
}

#[derive(Message)]
struct Listing {
    #[prost(string, repeated, tag = "1")]
    tests: Vec<String>,
}

#[derive(Message)]
struct Prepared {
    #[prost(string, tag = "1")]
    token: String,
}

#[derive(Message)]
struct Choice {
    #[prost(string, tag = "1")]
    token: String,
    #[prost(string, tag = "2")]
    test: String,
}

pub struct Runner {
    channel: Channel,
    token: String,
}

impl Runner {
    pub async fn prepare(address: &str, preparation: Preparation) -> Result<Self> {
        let channel = grpc::channel(address)?;
        let Prepared { token } = call(&channel, "PrepareLanguageTests", preparation).await?;
        Ok(Self { channel, token })
    }

    pub async fn tests(&self) -> Result<Vec<String>> {
        let Listing { tests } = call(&self.channel, "GetLanguageTests", ()).await?;
        Ok(tests)
    }

    pub async fn run(&self, test: &str) -> Result<Verdict> {
        call(&self.channel, "RunLanguageTest", Choice { token: self.token.clone(), test: test.into() }).await
    }
}

async fn call<T: Message + Default + 'static>(
    channel: &Channel,
    method: &str,
    request: impl Message + 'static,
) -> Result<T> {
    let mut client = Grpc::new(channel.clone()).max_decoding_message_size(grpc::MAX_MESSAGE_BYTES);
    client.ready().await?;
    let path = format!("/pulumirpc.testing.LanguageTest/{method}").try_into()?;
    let response = client.unary(tonic::Request::new(request), path, ProstCodec::default()).await;
    Ok(response.map_err(|status| anyhow!("{method}: {}", status.message()))?.into_inner())
}
