//! Making, listing and revoking tokens.

use std::sync::Arc;

use anyhow::Context;
use ring::digest::{SHA256, digest};
use serde_json::json;
use wardian_service_operation::random_hex;
use wardian_service_store::{Records, Token, now};

use super::door::{Admin, Bearer};
use super::error::{Result, invalid, not_found};
use super::paging::Page;
use super::tenants;
use crate::audit::Actor;
use crate::data::write_private;
use crate::error::ServiceError;
use crate::hub::Hub;
use crate::{proto, shown};

const DAY_SECONDS: u64 = 24 * 3_600;
const DEFAULT_LIFETIME_SECONDS: u64 = 90 * DAY_SECONDS;
const MAX_LIFETIME_SECONDS: u64 = 3_653 * DAY_SECONDS;
const MAX_LABEL_BYTES: usize = 200;

/// A token is 256 random bits, so a quick hash is as hard to reverse as a slow one.
pub(super) fn hash(secret: &str) -> Vec<u8> {
    digest(&SHA256, secret.as_bytes()).as_ref().to_vec()
}

/// Stores a token like `draft`, and returns it with its secret.
fn issue(records: &mut Records, actor: &Actor, draft: Token, seconds: u64) -> Result<(Token, String), ServiceError> {
    // The prefix lets a scanner for leaked secrets know one.
    let (secret, created) = (format!("wardian_{}", random_hex(32)), now());
    let (id, expires) = (format!("token-{}", random_hex(6)), created + seconds as i64 * 1000);
    let token = Token { id, hash: hash(&secret), created, expires, ..draft };
    records.add_token(&token)?;
    let rights = Vec::from_iter(shown::token(token.clone()).rights().map(shown::right_word));
    actor.did(
        records,
        "token-created",
        json!({"id": token.id, "label": token.label, "rights": rights, "seconds": seconds}),
    )?;
    Ok((token, secret))
}

fn revoke(records: &mut Records, actor: &Actor, token: &Token) -> Result<(), ServiceError> {
    records.revoke_token(&token.id)?;
    Ok(actor.did(records, "token-revoked", json!({"id": token.id}))?)
}

/// Writes an operator's token to the data directory unless a valid one exists, and says whether it did. `reset` first
/// revokes them all.
pub(crate) async fn ensure_operator_token(hub: &Arc<Hub>, reset: bool) -> anyhow::Result<bool> {
    let path = hub.data.operator_token();
    hub.store
        .write(move |records| {
            let valid = records.operators_tokens(now())?;
            if !valid.is_empty() && !reset {
                return Ok(false);
            }
            valid.iter().try_for_each(|token| revoke(records, &Actor::default(), token))?;
            let draft = Token { label: "made at start-up".into(), ..Token::default() };
            let (_, secret) = issue(records, &Actor::default(), draft, DEFAULT_LIFETIME_SECONDS)?;
            // Before the commit, so that there is never a token which nobody can have.
            write_private(&path, &(secret + "\n")).with_context(|| format!("cannot write `{}`", path.display()))?;
            Ok(true)
        })
        .await
}

impl Admin {
    pub async fn create_token(self, request: proto::CreateTokenRequest) -> Result<proto::CreateTokenResponse> {
        let known = Vec::from_iter(request.rights().filter(|right| shown::RIGHTS.contains(right)));
        let proto::CreateTokenRequest { tenant, rights, operator, label, lifetime_seconds } = request;
        let problem = match () {
            () if known.len() != rights.len() => Some("a right must be READ, PREVIEW, UPDATE or DESTROY".into()),
            () if operator && !(tenant.is_empty() && rights.is_empty()) => {
                Some("an operator's token has no tenant and no rights".into())
            }
            () if !operator && (tenant.is_empty() || rights.is_empty()) => {
                Some("a token needs a tenant and at least one right".into())
            }
            () if lifetime_seconds > MAX_LIFETIME_SECONDS => Some("a token lasts at most ten years".into()),
            () if label.len() > MAX_LABEL_BYTES || label.contains(char::is_control) => {
                Some(format!("a label is one line of at most {MAX_LABEL_BYTES} bytes"))
            }
            () => None,
        };
        problem.map_or(Ok(()), |problem| Err(invalid(problem)))?;
        let rights = known.into_iter().map(shown::bit).fold(0, |all, bit| all | bit);
        let seconds = if lifetime_seconds == 0 { DEFAULT_LIFETIME_SECONDS } else { lifetime_seconds };
        self.write(move |records, admin| {
            if !operator {
                tenants::find(records, &tenant)?;
            }
            let (token, secret) =
                issue(records, &admin.about(&tenant), Token { tenant, label, rights, ..Token::default() }, seconds)?;
            Ok(proto::CreateTokenResponse { token: Some(shown::token(token)), secret })
        })
        .await
    }

    pub async fn list_tokens(self, request: proto::ListTokensRequest) -> Result<proto::ListTokensResponse> {
        let page = Page::new(request.page)?;
        self.read(move |records, _| {
            if !request.tenant.is_empty() {
                tenants::find(records, &request.tenant)?;
            }
            let (tokens, next_page) =
                page.cut(records.tokens(&request.tenant, &page.after, page.most())?, |it| it.id.clone());
            Ok(proto::ListTokensResponse { tokens: tokens.map(shown::token).collect(), next_page })
        })
        .await
    }

    pub async fn revoke_token(self, request: proto::RevokeTokenRequest) -> Result<proto::Token> {
        // Someone who has only the secret of a leaked token will try that, and it must not be repeated.
        let is_secret = request.id.starts_with("wardian_");
        self.write(move |records, admin| {
            let token =
                if is_secret { records.token_by_hash(&hash(&request.id))? } else { records.token(&request.id)? };
            let token =
                token.ok_or_else(|| not_found("token", if is_secret { "with this secret" } else { &request.id }))?;
            if !token.revoked {
                revoke(records, &admin.about(&token.tenant), &token)?;
            }
            Ok(shown::token(Token { revoked: true, ..token }))
        })
        .await
    }
}
