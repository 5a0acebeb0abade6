//! Tokens, as the operator sees them.

use std::time::Duration;

use crate::patience::RetryPolicy;
use crate::wire::{CreateTokenRequest, ListTokensRequest, RevokeTokenRequest};
use crate::{Client, CreateTokenResponse, Items, Result, Right, Token};

/// A token to make, for [`Client::create_token`]. By default it has no label, and lasts 90 days.
///
/// ```no_run
/// use wardian_client::{NewToken, Right};
///
/// # async fn example(operator: wardian_client::Client) -> wardian_client::Result<()> {
/// operator.put_tenant("shop", "").await?;
/// let token = NewToken::for_tenant("shop", [Right::Read, Right::Preview]).label("pull requests");
/// let secret = operator.create_token(&token).await?.secret;
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct NewToken(CreateTokenRequest);

impl NewToken {
    /// A tenant's token, which needs at least one right.
    pub fn for_tenant(tenant: impl Into<String>, rights: impl IntoIterator<Item = Right>) -> Self {
        let rights = rights.into_iter().map(i32::from).collect();
        Self(CreateTokenRequest { tenant: tenant.into(), rights, ..CreateTokenRequest::default() })
    }

    /// An operator's token.
    pub fn for_operator() -> Self {
        Self(CreateTokenRequest { operator: true, ..CreateTokenRequest::default() })
    }

    /// Limits it to the stacks that match one of the patterns given in this way, such as `shop/*`.
    pub fn stacks(mut self, pattern: impl Into<String>) -> Self {
        self.0.stacks.push(pattern.into());
        self
    }

    /// Says whose token it is, in at most 200 bytes.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.0.label = label.into();
        self
    }

    /// Sets how long it lasts, in whole seconds: at least one, and at most ten years.
    pub fn lifetime(mut self, lifetime: Duration) -> Self {
        // The service would read 0 as its default, which is far longer than was meant.
        self.0.lifetime_seconds = lifetime.as_secs().max(1);
        self
    }
}

/// Tokens. These take an operator's token.
impl Client {
    /// Makes a token. Its secret cannot be read again.
    ///
    /// It is repeated only when rate limited, since a second try could leave a token that nobody holds.
    pub async fn create_token(&self, token: &NewToken) -> Result<CreateTokenResponse> {
        let send = |client: Self, request| async move { client.operator().create_token(request).await };
        self.call(RetryPolicy::OnlyIfRefused, token.0.clone(), send).await
    }

    /// Lists one tenant's tokens, or all tokens, by ID.
    pub fn list_tokens(&self, tenant: Option<&str>) -> Items<Token> {
        let tenant = tenant.unwrap_or_default().to_owned();
        self.pages(move |client, page| {
            let request = ListTokensRequest { page: Some(page), tenant: tenant.clone() };
            let send = |client: Self, request| async move { client.operator().list_tokens(request).await };
            async move {
                let page = client.call(RetryPolicy::Safe, request, send).await?;
                Ok((page.tokens, page.next_page))
            }
        })
    }

    /// Revokes the token with this ID, and ends its streams. The operations that it submitted go on.
    pub async fn revoke_token(&self, id: &str) -> Result<Token> {
        let request = RevokeTokenRequest { id: id.to_owned() };
        let send = |client: Self, request| async move { client.operator().revoke_token(request).await };
        self.call(RetryPolicy::Safe, request, send).await
    }
}
