//! Classifies the server's errors by who can do something about them.

use wardian_service_store::Error;

pub(crate) fn classify(error: tokio_postgres::Error) -> Error {
    let Some(server_error) = error.as_db_error() else {
        let source = std::error::Error::source(&error);
        let message = source.map_or_else(|| error.to_string(), |source| format!("{error}: {source}"));
        let is_lost = error.is_closed() || source.is_some_and(|source| source.is::<std::io::Error>());
        return if is_lost { Error::Unreachable(message) } else { Error::Failed(message) };
    };
    let message = match server_error.hint() {
        Some(hint) => format!("{} ({hint})", server_error.message()),
        None => server_error.message().into(),
    };
    match server_error.code().code() {
        "53100" => Error::Full,
        // The server has become a replica, a transaction or a lock took too long, two transactions were in a deadlock, or
        // there are too many connections.
        "25006" | "25P03" | "25P04" | "40P01" | "55P03" | "53300" => Error::Unreachable(message),
        // The connection broke, or the server is stopping or starting.
        code if code.starts_with("08") || code.starts_with("57P") => Error::Unreachable(message),
        // A wrong password, an unknown database, or a missing privilege.
        "28000" | "28P01" | "3D000" | "42501" => Error::Unsuitable(message),
        _ => Error::Failed(message),
    }
}
