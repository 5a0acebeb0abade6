//! Making, listing and revoking tokens.

use std::sync::Arc;

use anyhow::Context;
use ring::digest::{SHA256, digest};
use serde_json::json;
use wardian_service_operation::random_hex;
use wardian_service_store::{Lock, Records, Token, now};

use super::auth::{Admin, Principal};
use super::error::{Result, invalid, not_found};
use super::paging::Page;
use super::tenants;
use crate::app_state::AppState;
use crate::audit::Actor;
use crate::data::write_private;
use crate::error::ServiceError;
use crate::scope::{Scope, Scopes, StackPatterns};
use crate::{proto, to_proto};

const DAY_SECONDS: u64 = 24 * 3_600;
const DEFAULT_LIFETIME_SECONDS: u64 = 90 * DAY_SECONDS;
const MAX_LIFETIME_SECONDS: u64 = 3_653 * DAY_SECONDS;
pub(super) const MAX_LABEL_BYTES: usize = 200;

/// Starts every token's secret, so that a scanner for leaked secrets can recognize one.
const SECRET_PREFIX: &str = "wardian_";

/// A token is 256 random bits, so a quick hash is as hard to reverse as a slow one.
pub(super) fn hash(secret: &str) -> Vec<u8> {
    digest(&SHA256, secret.as_bytes()).as_ref().to_vec()
}

/// Stores a new token with the tenant, label, rights and subject of `template`, and returns it with its secret.
pub(super) fn issue(
    records: &mut Records,
    actor: &Actor,
    template: Token,
    seconds: u64,
) -> Result<(Token, String), ServiceError> {
    let secret = format!("{SECRET_PREFIX}{}", random_hex(32));
    let created = now();
    let id = format!("token-{}", random_hex(6));
    let expires = created + seconds as i64 * 1000;
    let token = Token { id, hash: hash(&secret), created, expires, ..template };
    records.add_token(&token)?;
    let names = |bits| Vec::from_iter(to_proto::rights(bits).map(to_proto::right_name));
    let mut detail = json!({"id": token.id, "label": token.label, "rights": names(token.rights), "seconds": seconds});
    if !token.scopes.is_empty() {
        let scope = |Scope { rights, stacks }| json!({"rights": names(rights), "stacks": stacks});
        detail["scopes"] = Scopes::of(&token).0.into_iter().map(scope).collect();
    }
    actor.record(records, if token.subject.is_empty() { "token-created" } else { "signed-in" }, detail)?;
    Ok((token, secret))
}

pub(super) fn revoke(records: &mut Records, actor: &Actor, token: &Token) -> Result<(), ServiceError> {
    records.revoke_token(&token.id)?;
    Ok(actor.record(records, "token-revoked", json!({"id": token.id}))?)
}

/// Writes an operator's token to the data directory unless a valid one exists, and returns whether it did. `reset`
/// first revokes every operator's token.
pub(crate) async fn ensure_operator_token(app: &Arc<AppState>, reset: bool) -> anyhow::Result<bool> {
    let path = app.data.operator_token();
    app.store
        .write(Lock::tenant(""), move |records| {
            let valid = records.valid_operator_tokens(now())?;
            if !valid.is_empty() && !reset {
                return Ok(false);
            }
            for token in &valid {
                revoke(records, &Actor::default(), token)?;
            }
            let template = Token { label: "made at start-up".into(), ..Token::default() };
            let (_, secret) = issue(records, &Actor::default(), template, DEFAULT_LIFETIME_SECONDS)?;
            // The file is written before the commit, so that there is never a valid token whose secret is lost.
            write_private(&path, &(secret + "\n")).with_context(|| format!("cannot write `{}`", path.display()))?;
            Ok(true)
        })
        .await
}

impl Admin {
    pub async fn create_token(self, request: proto::CreateTokenRequest) -> Result<proto::CreateTokenResponse> {
        let known = Vec::from_iter(request.rights().filter(|right| to_proto::RIGHTS.contains(right)));
        let proto::CreateTokenRequest { tenant, rights, operator, label, lifetime_seconds, stacks } = request;
        if known.len() != rights.len() {
            return Err(invalid("a right must be READ, PREVIEW, UPDATE, DESTROY, APPROVE, MANAGE or DIRECT"));
        }
        if operator && !(tenant.is_empty() && rights.is_empty() && stacks.is_empty()) {
            return Err(invalid("an operator's token has no tenant, no rights and no stacks"));
        }
        if !operator && (tenant.is_empty() || rights.is_empty()) {
            return Err(invalid("a token needs a tenant and at least one right"));
        }
        if lifetime_seconds > MAX_LIFETIME_SECONDS {
            return Err(invalid("a token lasts at most ten years"));
        }
        if label.len() > MAX_LABEL_BYTES || label.contains(char::is_control) {
            return Err(invalid(format!("a label is one line of at most {MAX_LABEL_BYTES} bytes")));
        }
        let rights = known.into_iter().map(to_proto::right_bit).fold(0, |all, bit| all | bit);
        let mut patterns = if stacks.is_empty() { StackPatterns::all() } else { StackPatterns::default() };
        for pattern in &stacks {
            patterns.add(pattern).map_err(invalid)?;
        }
        let scopes = Scopes(vec![Scope { rights, stacks: patterns }]);
        let seconds = if lifetime_seconds == 0 { DEFAULT_LIFETIME_SECONDS } else { lifetime_seconds };
        self.write(&tenant.clone(), move |records, admin| {
            if !operator {
                tenants::find(records, &tenant)?;
            }
            let actor = admin.actor_for(&tenant);
            let template = Token { tenant, label, ..scopes.to_token() };
            let (token, secret) = issue(records, &actor, template, seconds)?;
            Ok(proto::CreateTokenResponse { token: Some(to_proto::token(token)), secret })
        })
        .await
    }

    pub async fn list_tokens(self, request: proto::ListTokensRequest) -> Result<proto::ListTokensResponse> {
        let page = Page::new(request.page)?;
        self.read(move |records, _| {
            if !request.tenant.is_empty() {
                tenants::find(records, &request.tenant)?;
            }
            let found = records.tokens(&request.tenant, &page.after, page.limit())?;
            let (tokens, next_page) = page.split(found, |token| token.id.clone());
            Ok(proto::ListTokensResponse { tokens: tokens.map(to_proto::token).collect(), next_page })
        })
        .await
    }

    pub async fn revoke_token(self, request: proto::RevokeTokenRequest) -> Result<proto::Token> {
        // Someone who has only the secret of a leaked token will give that as the ID. An error must not repeat a
        // secret.
        let is_secret = request.id.starts_with(SECRET_PREFIX);
        self.write("", move |records, admin| {
            let token = if is_secret {
                records.token_by_hash(&hash(&request.id))?.ok_or_else(|| not_found("token", "with this secret"))?
            } else {
                records.token(&request.id)?.ok_or_else(|| not_found("token", &request.id))?
            };
            if !token.revoked {
                revoke(records, &admin.actor_for(&token.tenant), &token)?;
            }
            Ok(to_proto::token(Token { revoked: true, ..token }))
        })
        .await
    }
}
