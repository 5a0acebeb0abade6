//! Refuses the three calls from which all use of a network starts.

use wardian_grants::Denial;
use wasmtime::Result;
use wasmtime::component::{Linker, Resource};
use wasmtime_wasi::p2::bindings::sockets::ip_name_lookup::ResolveAddressStream;
use wasmtime_wasi::p2::bindings::sockets::network::{ErrorCode, IpAddressFamily, Network};
use wasmtime_wasi::p2::bindings::sockets::tcp::TcpSocket;
use wasmtime_wasi::p2::bindings::sockets::udp::UdpSocket;

use super::{HostContext, deny, interface};
use crate::state::HostState;

pub(super) fn link(linker: &mut Linker<HostState>) -> Result<()> {
    interface(linker, "sockets/tcp-create-socket")?
        .func_wrap("create-tcp-socket", refuse::<(IpAddressFamily,), TcpSocket>)?;
    interface(linker, "sockets/udp-create-socket")?
        .func_wrap("create-udp-socket", refuse::<(IpAddressFamily,), UdpSocket>)?;
    let lookup = refuse::<(Resource<Network>, String), ResolveAddressStream>;
    interface(linker, "sockets/ip-name-lookup")?.func_wrap("resolve-addresses", lookup)
}

fn refuse<Arguments, Made: 'static>(
    mut store: HostContext,
    _: Arguments,
) -> Result<(Result<Resource<Made>, ErrorCode>,)> {
    deny(&mut store, "sockets".to_owned(), Denial::sockets());
    Ok((Err(ErrorCode::AccessDenied),))
}
