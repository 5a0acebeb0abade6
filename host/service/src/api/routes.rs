//! Every route with its handler, and the rights of which a caller needs at least one.
//!
//! The handler then checks that the caller has the right on the stack that the request is about.

use tonic::{Request, Response, Status, Streaming};

use super::Api;
use super::auth::{Admin, Caller};
use super::streams::ResponseStream;
use crate::proto::Right::{Approve, Destroy, Manage, Preview, Read, Update};
use crate::proto::{self, *};
use crate::to_proto::RIGHTS;

macro_rules! routes {
    ($service:path, $auth:ident -> $caller:ident { $(type $stream:ident = $item:ty;)* }
     $($route:ident($input:ty) -> $output:ty $(: $rights:expr)?;)*) => {
        #[tonic::async_trait]
        impl $service for Api {
            $(type $stream = ResponseStream<$item>;)*

            $(async fn $route(&self, request: Request<$input>) -> Result<Response<$output>, Status> {
                let (metadata, _, message) = request.into_parts();
                let caller = self.$auth(&metadata $(, &$rights)?);
                self.answer(stringify!($route), caller, |caller| $caller::$route(caller, message)).await
            })*
        }
    };
}

// Where any right will do, the handler decides by the operation's kind or by who submitted it.
routes! {
    proto::stacks_server::Stacks, authorize_tenant -> Caller {
        type WatchOperationStream = Event;
        type ExportStateStream = Chunk;
        type ListResourcesStream = Resource;
        type DiffVersionsStream = Step;
        type ReadAuditStream = AuditRecord;
    }
    upload_component(Streaming<UploadComponentRequest>) -> Component: [Preview, Update, Destroy];
    upload_project(UploadProjectRequest) -> UploadProjectResponse: [Preview, Update, Destroy];
    upload_contents(Streaming<ContentPart>) -> UploadContentsResponse: [Preview, Update, Destroy];
    get_component(GetComponentRequest) -> Component: RIGHTS;
    list_components(ListComponentsRequest) -> ListComponentsResponse: [Read];
    delete_component(DeleteComponentRequest) -> DeleteComponentResponse: [Update];
    submit(SubmitRequest) -> Operation: RIGHTS;
    get_operation(GetOperationRequest) -> Operation: RIGHTS;
    watch_operation(WatchOperationRequest) -> ResponseStream<Event>: RIGHTS;
    inspect_operation(InspectOperationRequest) -> InspectOperationResponse: RIGHTS;
    list_operations(ListOperationsRequest) -> ListOperationsResponse: [Read];
    cancel_operation(CancelOperationRequest) -> Operation: RIGHTS;
    review_operation(ReviewOperationRequest) -> Operation: [Approve];
    list_stacks(ListStacksRequest) -> ListStacksResponse: [Read];
    get_outputs(GetOutputsRequest) -> GetOutputsResponse: [Read];
    export_state(ExportStateRequest) -> ResponseStream<Chunk>: [Read];
    import_state(Streaming<ImportStateRequest>) -> Operation: [Update];
    recover(RecoverRequest) -> Operation: [Update, Preview];
    remove_stack(RemoveStackRequest) -> RemoveStackResponse: [Destroy];
    set_config(SetConfigRequest) -> SetConfigResponse: [Update];
    get_config(GetConfigRequest) -> GetConfigResponse: [Read];
    list_versions(ListVersionsRequest) -> ListOperationsResponse: [Read];
    list_resources(ListResourcesRequest) -> ResponseStream<Resource>: [Read];
    diff_versions(DiffVersionsRequest) -> ResponseStream<Step>: [Read];
    schedule_drift(ScheduleDriftRequest) -> Stack: [Manage];
    share_outputs(ShareOutputsRequest) -> Stack: [Manage];
    add_webhook(AddWebhookRequest) -> AddWebhookResponse: [Manage];
    list_webhooks(ListWebhooksRequest) -> ListWebhooksResponse: [Manage];
    remove_webhook(RemoveWebhookRequest) -> RemoveWebhookResponse: [Manage];
    read_audit(ReadAuditRequest) -> ResponseStream<AuditRecord>: [Read];
    sign_out(SignOutRequest) -> Token: RIGHTS;
}

routes! {
    proto::operator_server::Operator, authorize_operator -> Admin {
        type ExportAuditStream = AuditRecord;
        type BackupStream = Chunk;
    }
    put_tenant(PutTenantRequest) -> Tenant;
    get_tenant(GetTenantRequest) -> Tenant;
    list_tenants(ListTenantsRequest) -> ListTenantsResponse;
    remove_tenant(RemoveTenantRequest) -> RemoveTenantResponse;
    set_credentials(SetCredentialsRequest) -> Tenant;
    create_token(CreateTokenRequest) -> CreateTokenResponse;
    list_tokens(ListTokensRequest) -> ListTokensResponse;
    revoke_token(RevokeTokenRequest) -> Token;
    export_audit(ExportAuditRequest) -> ResponseStream<AuditRecord>;
    backup(BackupRequest) -> ResponseStream<Chunk>;
    get_queue(GetQueueRequest) -> Queue;
}
