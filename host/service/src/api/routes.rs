//! Every route, the rights of which it takes one, and its handler.

use tonic::{Request, Response, Status, Streaming};

use super::Api;
use super::door::{Admin, Caller};
use super::streams::Outflow;
use crate::proto::Right::{Destroy, Preview, Read, Update};
use crate::proto::{self, *};
use crate::shown::RIGHTS;

macro_rules! routes {
    ($service:path, $door:ident -> $caller:ident { $(type $stream:ident = $item:ty;)* }
     $($route:ident($input:ty) -> $output:ty $(: $rights:expr)?;)*) => {
        #[tonic::async_trait]
        impl $service for Api {
            $(type $stream = Outflow<$item>;)*

            $(async fn $route(&self, request: Request<$input>) -> Result<Response<$output>, Status> {
                let (metadata, _, message) = request.into_parts();
                let caller = self.$door(&metadata $(, &$rights)?);
                self.answer(stringify!($route), caller, |caller| $caller::$route(caller, message)).await
            })*
        }
    };
}

// Where any right will do, the handler decides by the operation's kind or by who submitted it.
routes! {
    proto::stacks_server::Stacks, admit_tenant -> Caller {
        type WatchOperationStream = Event;
        type ExportStateStream = Chunk;
        type ReadAuditStream = AuditRecord;
    }
    upload_component(Streaming<UploadComponentRequest>) -> Component: [Preview, Update, Destroy];
    get_component(GetComponentRequest) -> Component: RIGHTS;
    list_components(ListComponentsRequest) -> ListComponentsResponse: [Read];
    delete_component(DeleteComponentRequest) -> DeleteComponentResponse: [Update];
    submit(SubmitRequest) -> Operation: RIGHTS;
    get_operation(GetOperationRequest) -> Operation: RIGHTS;
    watch_operation(WatchOperationRequest) -> Outflow<Event>: RIGHTS;
    inspect_operation(InspectOperationRequest) -> InspectOperationResponse: RIGHTS;
    list_operations(ListOperationsRequest) -> ListOperationsResponse: [Read];
    cancel_operation(CancelOperationRequest) -> Operation: RIGHTS;
    list_stacks(ListStacksRequest) -> ListStacksResponse: [Read];
    get_outputs(GetOutputsRequest) -> GetOutputsResponse: [Read];
    export_state(ExportStateRequest) -> Outflow<Chunk>: [Read];
    import_state(Streaming<ImportStateRequest>) -> Operation: [Update];
    recover(RecoverRequest) -> Operation: [Update];
    read_audit(ReadAuditRequest) -> Outflow<AuditRecord>: [Read];
}

routes! {
    proto::operator_server::Operator, admit_operator -> Admin {
        type ExportAuditStream = AuditRecord;
        type BackupStream = Chunk;
    }
    put_tenant(PutTenantRequest) -> Tenant;
    get_tenant(GetTenantRequest) -> Tenant;
    list_tenants(ListTenantsRequest) -> ListTenantsResponse;
    set_credentials(SetCredentialsRequest) -> Tenant;
    create_token(CreateTokenRequest) -> CreateTokenResponse;
    list_tokens(ListTokensRequest) -> ListTokensResponse;
    revoke_token(RevokeTokenRequest) -> Token;
    export_audit(ExportAuditRequest) -> Outflow<AuditRecord>;
    backup(BackupRequest) -> Outflow<Chunk>;
}
