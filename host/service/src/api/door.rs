//! Finds out who is calling. The tenant comes from the token, and from nowhere else.

use std::sync::Arc;

use serde_json::json;
use tonic::metadata::MetadataMap;
use tonic::{Code, Response, Status};
use wardian_service_store::{Records, Tenant, Token, now};

use super::Api;
use super::error::{ApiError, Result, internal, refuse};
use super::throttle::Throttle;
use crate::audit::Actor;
use crate::hub::Hub;
use crate::proto::Right;
use crate::settings::Settings;
use crate::shown;

/// The bearer of a tenant's token. Clones are cheap.
#[derive(Clone)]
pub(super) struct Caller {
    pub api: Api,
    pub token: Arc<Token>,
    pub tenant: Arc<Tenant>,
    pub settings: Arc<Settings>,
    pub throttle: Arc<Throttle>,
}

/// The bearer of an operator's token.
#[derive(Clone)]
pub(super) struct Admin {
    pub api: Api,
    pub token: Arc<Token>,
}

/// Someone who got through, or who is known and was turned away.
pub(super) trait Bearer: Clone + Send + Sync + 'static {
    fn api(&self) -> &Api;

    fn token(&self) -> &Token;

    fn actor(&self) -> Actor {
        Actor::bearing(self.token())
    }

    fn hub(&self) -> &Arc<Hub> {
        &self.api().hub
    }

    fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Records, &Self) -> Result<T> + Send + 'static,
    ) -> impl Future<Output = Result<T>> + Send {
        let own = self.clone();
        self.hub().store.read(move |records| work(records, &own))
    }

    fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Records, &Self) -> Result<T> + Send + 'static,
    ) -> impl Future<Output = Result<T>> + Send {
        let own = self.clone();
        self.hub().store.write(move |records| work(records, &own))
    }

    /// For a stream, which may outlast its token.
    fn recheck(&self, records: &mut Records) -> Result<()> {
        valid(records.token(&self.token().id)?).map(drop)
    }
}

/// A refusal at the door, with the token if it was a valid one.
type TurnedAway = (ApiError, Option<Arc<Token>>);

impl Api {
    pub(super) async fn admit_tenant(&self, metadata: &MetadataMap, rights: &[Right]) -> Result<Caller, TurnedAway> {
        let (token, tenant) = self.identify(metadata).await.map_err(|refusal| (refusal, None))?;
        let admit = async {
            let Some(tenant) = tenant else {
                return refuse(
                    Code::PermissionDenied,
                    "an operator's token is no tenant's; make one with `wardian token create`",
                );
            };
            let settings = Arc::new(Settings::parse(&tenant.settings).map_err(internal)?);
            let throttle = self.throttles.of(&tenant.name);
            throttle.count_request(&settings.quotas).await?;
            let caller =
                Caller { api: self.clone(), token: Arc::clone(&token), tenant: Arc::new(tenant), settings, throttle };
            caller.require(rights).map(|()| caller)
        };
        admit.await.map_err(|refusal| (refusal, Some(token.clone())))
    }

    pub(super) async fn admit_operator(&self, metadata: &MetadataMap) -> Result<Admin, TurnedAway> {
        match self.identify(metadata).await.map_err(|refusal| (refusal, None))? {
            (token, _) if token.tenant.is_empty() => Ok(Admin { api: self.clone(), token }),
            (token, _) => Err((Status::permission_denied("this takes an operator's token").into(), Some(token))),
        }
    }

    async fn identify(&self, metadata: &MetadataMap) -> Result<(Arc<Token>, Option<Tenant>)> {
        let header = metadata.get("authorization").and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, secret)) = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return refuse(Code::Unauthenticated, "the call has no token; send `authorization: Bearer TOKEN`");
        };
        let hash = super::tokens::hash(secret.trim());
        let find = move |records: &mut Records| {
            let token = valid(records.token_by_hash(&hash)?)?;
            let tenant = records.tenant(&token.tenant)?;
            Ok((Arc::new(token), tenant))
        };
        self.hub.store.read(find).await
    }

    /// Runs a handler for whoever got through, and accounts for the answer.
    pub(super) async fn answer<B: Bearer, T, F: Future<Output = Result<T>>>(
        &self,
        route: &'static str,
        bearer: impl Future<Output = Result<B, TurnedAway>>,
        handler: impl FnOnce(B) -> F,
    ) -> Result<Response<T>, Status> {
        let (ApiError(status), actor) = match bearer.await {
            Ok(bearer) => match (bearer.actor(), handler(bearer).await) {
                (_, Ok(answer)) => {
                    self.hub.metrics.answered(route, Code::Ok);
                    return Ok(Response::new(answer));
                }
                (actor, Err(refusal)) => (refusal, Some(actor)),
            },
            Err((refusal, token)) => (refusal, token.as_deref().map(Actor::bearing)),
        };
        self.hub.metrics.answered(route, status.code());
        // A flood of refusals must not fill the disk. The metric counts them all.
        let tenant = actor.as_ref().map_or("", |actor| &actor.tenant);
        let is_notable = matches!(status.code(), Code::PermissionDenied | Code::Unauthenticated);
        if is_notable && self.throttles.of(tenant).may_note_refusal() {
            tracing::warn!(route, tenant, code = ?status.code(), "a call was refused");
            if let Some(actor) = actor {
                let detail = json!({"route": route, "reason": status.message().chars().take(500).collect::<String>()});
                let _ = self.hub.store.write(move |records| actor.did(records, "request-refused", detail)).await;
            }
        }
        Err(status)
    }
}

fn valid(token: Option<Token>) -> Result<Token> {
    match token {
        None => refuse(Code::Unauthenticated, "this service does not know the token"),
        Some(token) if token.revoked => refuse(Code::Unauthenticated, "the token has been revoked"),
        Some(token) if token.expires <= now() => refuse(Code::Unauthenticated, "the token has expired"),
        Some(token) => Ok(token),
    }
}

impl Caller {
    /// Only those who could deploy a program that prints the stack's secrets, and read what it printed, may see them.
    pub fn may_see_secrets(&self) -> bool {
        [Right::Read, Right::Update].into_iter().all(|right| self.require(&[right]).is_ok())
    }

    /// Refuses a token that has none of these.
    pub fn require(&self, rights: &[Right]) -> Result<()> {
        if rights.iter().any(|right| self.token.rights & shown::bit(*right) != 0) {
            return Ok(());
        }
        Err(missing_right(rights))
    }
}

/// The error for a token that has none of these rights.
pub(super) fn missing_right(rights: &[Right]) -> ApiError {
    let names = Vec::from_iter(rights.iter().copied().map(shown::right_word));
    Status::permission_denied(format!("this takes a token with the right `{}`", names.join("` or `"))).into()
}

impl Bearer for Caller {
    fn api(&self) -> &Api {
        &self.api
    }

    fn token(&self) -> &Token {
        &self.token
    }
}

impl Bearer for Admin {
    fn api(&self) -> &Api {
        &self.api
    }

    fn token(&self) -> &Token {
        &self.token
    }
}
