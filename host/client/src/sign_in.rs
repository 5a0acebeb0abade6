//! Getting a token by OpenID Connect, and giving it up.

use crate::patience::RetryPolicy;
use crate::wire::{ExchangeTokenRequest, GetSignInRequest, GetTokenRequest, SignOutRequest};
use crate::{Client, CreateTokenResponse, Result, SignInOptions, Token};

/// A connection to a service, with no token.
///
/// ```no_run
/// use wardian_client::Client;
///
/// # async fn example(url: &str, id_token: &str) -> wardian_client::Result<()> {
/// let sign_in = Client::builder(url, "").connect_to_sign_in().await?;
/// let client = Client::connect(url, &sign_in.exchange(id_token, Some("shop")).await?.secret).await?;
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Clone)]
pub struct SignIn(pub(crate) Client);

impl SignIn {
    /// Says where people sign in, and which audience a job's token needs.
    pub async fn options(&self) -> Result<SignInOptions> {
        let send = |client: Client, request| async move { client.sign_in().get_sign_in(request).await };
        self.0.call(RetryPolicy::Safe, GetSignInRequest {}, send).await
    }

    /// Gives a short-lived token for an ID token. The tenant is needed only if several would let its subject in.
    pub async fn exchange(&self, id_token: &str, tenant: Option<&str>) -> Result<CreateTokenResponse> {
        let request =
            ExchangeTokenRequest { id_token: id_token.to_owned(), tenant: tenant.unwrap_or_default().to_owned() };
        let send = |client: Client, request| async move { client.sign_in().exchange_token(request).await };
        self.0.call(RetryPolicy::Safe, request, send).await
    }
}

/// This client's own token.
impl Client {
    /// Describes this client's token, which may be a tenant's or an operator's.
    pub async fn get_token(&self) -> Result<Token> {
        let send = |client: Self, request| async move { client.sign_in_with_token().get_token(request).await };
        self.call(RetryPolicy::Safe, GetTokenRequest {}, send).await
    }

    /// Revokes this client's token, if it is from a sign-in. The call is repeated only when rate limited.
    pub async fn sign_out(&self) -> Result<Token> {
        let send = |client: Self, request| async move { client.stacks().sign_out(request).await };
        self.call(RetryPolicy::OnlyIfRefused, SignOutRequest {}, send).await
    }
}
