//! Authenticates and authorizes each call. The tenant comes from the token, and from nowhere else.

use std::sync::Arc;

use serde_json::json;
use tonic::metadata::MetadataMap;
use tonic::{Code, Response, Status};
use wardian_service_store::{Lock, Records, Tenant, Token, now};

use super::Api;
use super::error::{ApiError, Result, internal, refuse};
use super::throttle::Throttle;
use crate::app_state::AppState;
use crate::audit::Actor;
use crate::proto::Right;
use crate::settings::Settings;
use crate::to_proto;

/// A principal with a tenant's token. Clones are cheap.
#[derive(Clone)]
pub(super) struct Caller {
    pub api: Api,
    pub token: Arc<Token>,
    pub tenant: Arc<Tenant>,
    pub settings: Arc<Settings>,
    pub throttle: Arc<Throttle>,
}

/// A principal with an operator's token.
#[derive(Clone)]
pub(super) struct Admin {
    pub api: Api,
    pub token: Arc<Token>,
}

/// Whoever made a call that has been authorized.
pub(super) trait Principal: Clone + Send + Sync + 'static {
    fn api(&self) -> &Api;

    fn token(&self) -> &Token;

    fn actor(&self) -> Actor {
        Actor::of_token(self.token())
    }

    fn app(&self) -> &Arc<AppState> {
        &self.api().app
    }

    fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Records, &Self) -> Result<T> + Send + 'static,
    ) -> impl Future<Output = Result<T>> + Send {
        let principal = self.clone();
        self.app().store.read(move |records| work(records, &principal))
    }

    /// Checks that the token is still valid. A stream may outlast its token.
    fn recheck(&self, records: &mut Records) -> Result<()> {
        require_valid(records.token(&self.token().id)?).map(drop)
    }
}

/// Why a call was not authorized, with its token if that was valid.
type AuthFailure = (ApiError, Option<Arc<Token>>);

impl Api {
    pub(super) async fn authorize_tenant(
        &self,
        metadata: &MetadataMap,
        rights: &[Right],
    ) -> Result<Caller, AuthFailure> {
        let (token, tenant) = self.authenticate(metadata).await.map_err(|error| (error, None))?;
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
            caller.require(rights)?;
            Ok(caller)
        };
        admit.await.map_err(|error| (error, Some(token.clone())))
    }

    pub(super) async fn authorize_operator(&self, metadata: &MetadataMap) -> Result<Admin, AuthFailure> {
        let (token, _) = self.authenticate(metadata).await.map_err(|error| (error, None))?;
        if !token.tenant.is_empty() {
            return Err((Status::permission_denied("this takes an operator's token").into(), Some(token)));
        }
        Ok(Admin { api: self.clone(), token })
    }

    async fn authenticate(&self, metadata: &MetadataMap) -> Result<(Arc<Token>, Option<Tenant>)> {
        let header = metadata.get("authorization").and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, secret)) = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return refuse(Code::Unauthenticated, "the call has no token; send `authorization: Bearer TOKEN`");
        };
        let hash = super::tokens::hash(secret.trim());
        let find = move |records: &mut Records| {
            let token = require_valid(records.token_by_hash(&hash)?)?;
            let tenant = records.tenant(&token.tenant)?;
            Ok((Arc::new(token), tenant))
        };
        self.app.store.read(find).await
    }

    /// Runs a handler if the call is authorized. The answer is counted in the metrics, and a refusal is logged and
    /// audited.
    pub(super) async fn answer<B: Principal, T, F: Future<Output = Result<T>>>(
        &self,
        route: &'static str,
        principal: impl Future<Output = Result<B, AuthFailure>>,
        handler: impl FnOnce(B) -> F,
    ) -> Result<Response<T>, Status> {
        let (ApiError(status), actor) = match principal.await {
            Ok(principal) => {
                let actor = principal.actor();
                match handler(principal).await {
                    Ok(answer) => {
                        self.app.metrics.answered(route, Code::Ok);
                        return Ok(Response::new(answer));
                    }
                    Err(error) => (error, Some(actor)),
                }
            }
            Err((error, token)) => (error, token.as_deref().map(Actor::of_token)),
        };
        self.app.metrics.answered(route, status.code());
        // A flood of refusals must not fill the disk. The metric counts them all.
        let tenant = actor.as_ref().map_or("", |actor| &actor.tenant);
        let is_notable = matches!(status.code(), Code::PermissionDenied | Code::Unauthenticated);
        if is_notable && self.throttles.of(tenant).may_log_refusal() {
            tracing::warn!(route, tenant, code = ?status.code(), "a call was refused");
            if let Some(actor) = actor {
                let reason: String = status.message().chars().take(500).collect();
                let detail = json!({"route": route, "reason": reason});
                let _ = self
                    .app
                    .store
                    .write(Lock::Rows, move |records| actor.record(records, "request-refused", detail))
                    .await;
            }
        }
        Err(status)
    }
}

fn require_valid(token: Option<Token>) -> Result<Token> {
    match token {
        None => refuse(Code::Unauthenticated, "this service does not know the token"),
        Some(token) if token.revoked => refuse(Code::Unauthenticated, "the token has been revoked"),
        Some(token) if token.expires <= now() => refuse(Code::Unauthenticated, "the token has expired"),
        Some(token) => Ok(token),
    }
}

impl Admin {
    /// Writes under the lock of the tenant that the change is about, or of `""` for none.
    pub fn write<T: Send + 'static, W: FnOnce(&mut Records, &Self) -> Result<T> + Send + 'static>(
        &self,
        tenant: &str,
        work: W,
    ) -> impl Future<Output = Result<T>> + Send + use<'_, T, W> {
        let admin = self.clone();
        self.app().store.write(Lock::tenant(tenant), move |records| work(records, &admin))
    }
}

impl Caller {
    /// Writes under the tenant's lock. The tenant may have been removed since the call was authorized, and its token
    /// with it.
    pub fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Records, &Self) -> Result<T> + Send + 'static,
    ) -> impl Future<Output = Result<T>> + Send {
        let caller = self.clone();
        self.app().store.write(Lock::tenant(&self.tenant.name), move |records| {
            caller.recheck(records)?;
            work(records, &caller)
        })
    }

    /// Only those who could deploy a program that prints the stack's secrets, and read what it printed, may see them.
    pub fn may_see_secrets(&self) -> bool {
        [Right::Read, Right::Update].into_iter().all(|right| self.require(&[right]).is_ok())
    }

    /// Refuses a token that has none of these rights.
    pub fn require(&self, rights: &[Right]) -> Result<()> {
        if rights.iter().any(|right| self.token.rights & to_proto::right_bit(*right) != 0) {
            return Ok(());
        }
        Err(missing_right(rights))
    }
}

/// The error for a token that has none of these rights.
pub(super) fn missing_right(rights: &[Right]) -> ApiError {
    let names = Vec::from_iter(rights.iter().copied().map(to_proto::right_name));
    Status::permission_denied(format!("this takes a token with the right `{}`", names.join("` or `"))).into()
}

impl Principal for Caller {
    fn api(&self) -> &Api {
        &self.api
    }

    fn token(&self) -> &Token {
        &self.token
    }
}

impl Principal for Admin {
    fn api(&self) -> &Api {
        &self.api
    }

    fn token(&self) -> &Token {
        &self.token
    }
}
