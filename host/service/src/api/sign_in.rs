//! Exchanges an ID token for a token of the service's, by the tenants' rules.

use std::time::Duration;

use tonic::{Code, Request, Response, Status};
use wardian_report::{clip, one_line};
use wardian_service_store::{Lock, Records, Tenant, Token};

use super::Api;
use super::auth::{Bearer, Caller, Principal};
use super::error::{ApiError, Result, invalid, refuse};
use super::tokens::{self, MAX_LABEL_BYTES};
use crate::audit::Actor;
use crate::identity::{Identified, VerifyError};
use crate::proto::sign_in_server::SignIn;
use crate::scope::Scopes;
use crate::settings::{Quotas, Settings, has_unverified_email};
use crate::{proto, to_proto};

/// The claims that may name a subject for people, in order.
const NAME_CLAIMS: [&str; 3] = ["email", "preferred_username", "sub"];

/// What the rules of one tenant give a subject.
struct Admission {
    tenant: Tenant,
    quotas: Quotas,
    scopes: Scopes,
    /// The shortest of the rules' lifetimes.
    lifetime: Duration,
}

#[tonic::async_trait]
impl SignIn for Api {
    async fn get_sign_in(&self, _: Request<proto::GetSignInRequest>) -> Result<Response<proto::SignInOptions>, Status> {
        let config = &self.app.config;
        self.app.metrics.answered("get_sign_in", Code::Ok);
        Ok(Response::new(proto::SignInOptions {
            issuer: config.login_issuer.clone().unwrap_or_default(),
            client_id: config.login_client.clone().unwrap_or_default(),
            scope: config.login_scope.clone(),
            audience: config.public_url.clone().unwrap_or_default(),
        }))
    }

    async fn exchange_token(
        &self,
        request: Request<proto::ExchangeTokenRequest>,
    ) -> Result<Response<proto::CreateTokenResponse>, Status> {
        let answer = self.exchange(request.into_inner()).await.map_err(|ApiError(status)| status);
        self.app.metrics.answered("exchange_token", answer.as_ref().map_or_else(Status::code, |_| Code::Ok));
        if let Err(status) = &answer
            && self.throttles.of("").may_log_refusal()
        {
            tracing::warn!(reason = status.message(), "a sign-in was refused");
        }
        answer.map(Response::new)
    }

    async fn get_token(&self, request: Request<proto::GetTokenRequest>) -> Result<Response<proto::Token>, Status> {
        let describe = async |bearer: Bearer| Ok(to_proto::token(bearer.token().clone()));
        self.answer("get_token", self.authorize_anyone(request.metadata()), describe).await
    }
}

impl Api {
    async fn exchange(&self, request: proto::ExchangeTokenRequest) -> Result<proto::CreateTokenResponse> {
        let identified = match self.app.trusted_issuers.verify(request.id_token.trim(), &self.app.config).await {
            Ok(identified) => identified,
            Err(VerifyError::Invalid(reason)) => {
                return refuse(Code::Unauthenticated, format!("the ID token {reason}"));
            }
            Err(VerifyError::Unreachable) => {
                return refuse(
                    Code::Unavailable,
                    "the service cannot get the keys of the token's issuer; its log says why",
                );
            }
        };
        if request.tenant.is_empty() {
            // Every tenant's rules are read for this.
            self.throttles.of("").count_request(&Quotas::default()).await?;
        } else {
            super::tenants::check_name(&request.tenant)?;
        }
        let subject = identified.subject.clone();
        let label = label_of(&identified);
        let admission = self.app.store.read(move |records| admit(records, &request.tenant, &identified)).await?;
        let Admission { tenant, quotas, scopes, lifetime } = admission;
        self.throttles.of(&tenant.name).count_request(&quotas).await?;

        let actor = Actor { tenant: tenant.name.clone(), subject: subject.clone(), ..Actor::default() };
        let template = Token { tenant: tenant.name.clone(), label, subject, ..scopes.to_token() };
        let lock = Lock::tenant(&tenant.name);
        let issue = move |records: &mut Records| {
            // The tenant may have been removed or changed since its rules were read.
            if records.tenant(&tenant.name)?.is_none_or(|current| current.settings != tenant.settings) {
                return refuse(Code::Unavailable, "the tenant's settings have just changed; try again");
            }
            let (token, secret) = tokens::issue(records, &actor, template, lifetime.as_secs())?;
            Ok(proto::CreateTokenResponse { token: Some(to_proto::token(token)), secret })
        };
        self.app.store.write(lock, issue).await
    }
}

impl Caller {
    pub async fn sign_out(self, _: proto::SignOutRequest) -> Result<proto::Token> {
        if self.token.subject.is_empty() {
            return refuse(
                Code::FailedPrecondition,
                "the token is from no sign-in, so only the operator can revoke it",
            );
        }
        self.write(|records, caller| {
            tokens::revoke(records, &caller.actor(), &caller.token)?;
            Ok(to_proto::token(Token { revoked: true, ..Token::clone(&caller.token) }))
        })
        .await
    }
}

/// A tenant that does not exist gets the same answer as one that has no rule for the subject.
fn admit(records: &mut Records, named: &str, identified: &Identified) -> Result<Admission> {
    let tenants =
        if named.is_empty() { records.tenants("", i64::MAX)? } else { Vec::from_iter(records.tenant(named)?) };
    let mut admissions = Vec::from_iter(tenants.into_iter().filter_map(|tenant| admission_to(tenant, identified)));
    if admissions.len() > 1 {
        let names = Vec::from_iter(admissions.iter().map(|admission| admission.tenant.name.as_str())).join("`, `");
        return Err(invalid(format!("you can sign in to several tenants, so name one of `{names}`")));
    }
    admissions.pop().ok_or_else(|| {
        let names = serde_json::json!(Vec::from_iter(identified.claims.keys()));
        let claims = clip(&names.to_string(), 1000);
        let subject = &identified.subject;
        Status::permission_denied(format!("no rule lets `{subject}` in; its token has the claims {claims}")).into()
    })
}

fn admission_to(tenant: Tenant, Identified { issuer, claims, .. }: &Identified) -> Option<Admission> {
    let Settings { sign_in, quotas, .. } = Settings::parse(&tenant.settings).ok()?;
    let rules = Vec::from_iter(sign_in.into_iter().filter(|rule| rule.admits(issuer, claims)));
    let lifetime = rules.iter().map(|rule| rule.lifetime).min()?;
    Some(Admission { tenant, quotas, lifetime, scopes: Scopes(rules.into_iter().map(|rule| rule.scope).collect()) })
}

fn label_of(identified: &Identified) -> String {
    let is_usable = |claim: &&str| *claim != "email" || !has_unverified_email(&identified.claims);
    let name = NAME_CLAIMS.into_iter().filter(is_usable).find_map(|claim| identified.claims.get(claim)?.as_str());
    let name = one_line(name.unwrap_or_default());
    name[..name.floor_char_boundary(MAX_LABEL_BYTES)].to_owned()
}
