//! Authenticates and authorizes each call. The tenant comes from the token, and from nowhere else.

use std::sync::Arc;

use serde_json::json;
use tonic::metadata::MetadataMap;
use tonic::{Code, Response, Status};
use wardian_service_store::{Lock, Operation, Records, Tenant, Token, now};

use super::Api;
use super::error::{ApiError, Result, internal, refuse};
use super::throttle::Throttle;
use crate::app_state::AppState;
use crate::audit::Actor;
use crate::proto::Right;
use crate::scope::Scopes;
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
    scopes: Arc<Scopes>,
}

/// A principal with an operator's token.
#[derive(Clone)]
pub(super) struct Admin {
    pub api: Api,
    pub token: Arc<Token>,
}

/// A principal with a valid token of either kind.
#[derive(Clone)]
pub(super) struct Bearer {
    api: Api,
    token: Arc<Token>,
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
pub(super) type AuthFailure = (ApiError, Option<Arc<Token>>);

impl Api {
    pub(super) async fn authorize_tenant(
        &self,
        metadata: &MetadataMap,
        rights: &[Right],
    ) -> Result<Caller, AuthFailure> {
        let caller = self.identify_tenant(bearer(metadata)?).await?;
        let admit = async {
            caller.throttle.count_request(&caller.settings.quotas).await?;
            caller.require(rights)
        };
        admit.await.map_err(|error| (error, Some(Arc::clone(&caller.token))))?;
        Ok(caller)
    }

    /// The caller with this secret. Neither its rate nor its rights have been checked.
    pub(super) async fn identify_tenant(&self, secret: &str) -> Result<Caller, AuthFailure> {
        let (token, tenant) = self.authenticate(secret).await.map_err(|error| (error, None))?;
        let Some(tenant) = tenant else {
            let message = "an operator's token is no tenant's; make one with `wardian token create`";
            return Err((Status::permission_denied(message).into(), Some(token)));
        };
        self.caller(Arc::clone(&token), tenant).map_err(|error| (error, Some(token)))
    }

    pub(super) fn caller(&self, token: Arc<Token>, tenant: Tenant) -> Result<Caller> {
        Ok(Caller {
            api: self.clone(),
            settings: Arc::new(Settings::parse(&tenant.settings).map_err(internal)?),
            throttle: self.throttles.of(&tenant.name),
            scopes: Arc::new(Scopes::of(&token)),
            tenant: Arc::new(tenant),
            token,
        })
    }

    pub(super) async fn authorize_operator(&self, metadata: &MetadataMap) -> Result<Admin, AuthFailure> {
        let (token, _) = self.authenticate(bearer(metadata)?).await.map_err(|error| (error, None))?;
        if !token.tenant.is_empty() {
            return Err((Status::permission_denied("this takes an operator's token").into(), Some(token)));
        }
        Ok(Admin { api: self.clone(), token })
    }

    pub(super) async fn authorize_anyone(&self, metadata: &MetadataMap) -> Result<Bearer, AuthFailure> {
        let (token, tenant) = self.authenticate(bearer(metadata)?).await.map_err(|error| (error, None))?;
        if tenant.is_some() {
            self.authorize_tenant(metadata, &to_proto::RIGHTS).await?;
        }
        Ok(Bearer { api: self.clone(), token })
    }

    async fn authenticate(&self, secret: &str) -> Result<(Arc<Token>, Option<Tenant>)> {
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

fn bearer(metadata: &MetadataMap) -> Result<&str, AuthFailure> {
    match metadata.get("authorization").and_then(|value| value.to_str().ok()?.split_once(' ')) {
        Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => Ok(secret),
        _ => Err((Status::unauthenticated("the call has no token; send `authorization: Bearer TOKEN`").into(), None)),
    }
}

fn require_valid(token: Option<Token>) -> Result<Token> {
    match token {
        None => refuse(Code::Unauthenticated, "this service does not know the token"),
        Some(token) if token.revoked => refuse(Code::Unauthenticated, "the token has been revoked"),
        Some(token) if token.expires <= now() => {
            let help = if token.subject.is_empty() { "" } else { "; run `wardian login` again" };
            refuse(Code::Unauthenticated, format!("the token has expired{help}"))
        }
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

    /// How the caller is shown as an author or a reviewer.
    pub fn name(&self) -> String {
        if self.token.label.is_empty() { self.token.id.clone() } else { self.token.label.clone() }
    }

    /// Whether the caller submitted an operation: with this token, or with another from a sign-in of the same subject.
    pub fn is_author_of(&self, operation: &Operation) -> bool {
        operation.token == self.token.id || (!operation.subject.is_empty() && operation.subject == self.token.subject)
    }

    /// Only those who could deploy a program that prints the stack's secrets, and read what it printed, may see them.
    pub fn require_secrets(&self, stack: &str) -> Result<()> {
        self.require_on(stack, &[Right::Read])?;
        if self.has_on(stack, Right::Direct) { Ok(()) } else { self.require_on(stack, &[Right::Update]) }
    }

    /// Refuses a token that has none of these rights on any stack.
    pub fn require(&self, rights: &[Right]) -> Result<()> {
        require_one(self.token.rights, rights, "")
    }

    /// The answer is the same whether or not the stack exists.
    pub fn require_on(&self, stack: &str, rights: &[Right]) -> Result<()> {
        self.require(rights)?;
        require_one(self.scopes.rights_on(stack), rights, &format!(" on `{stack}`"))
    }

    /// For what belongs to the tenant as a whole.
    pub fn require_on_all(&self, rights: &[Right]) -> Result<()> {
        self.require(rights)?;
        require_one(self.scopes.rights_on_all(), rights, " on all stacks")
    }

    pub fn has_on(&self, stack: &str, right: Right) -> bool {
        self.scopes.rights_on(stack) & to_proto::right_bit(right) != 0
    }

    /// Whether the token has any right on a stack.
    pub fn reaches(&self, stack: &str) -> bool {
        self.scopes.rights_on(stack) != 0
    }
}

fn require_one(held: i64, rights: &[Right], place: &str) -> Result<()> {
    if rights.iter().any(|right| held & to_proto::right_bit(*right) != 0) {
        return Ok(());
    }
    let names = Vec::from_iter(rights.iter().copied().map(to_proto::right_name)).join("` or `");
    refuse(Code::PermissionDenied, format!("this takes a token with the right `{names}`{place}"))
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

impl Principal for Bearer {
    fn api(&self) -> &Api {
        &self.api
    }

    fn token(&self) -> &Token {
        &self.token
    }
}
