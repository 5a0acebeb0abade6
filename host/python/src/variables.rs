//! The environment variables that Python, Pulumi's SDK and common packages look for, whatever the program does.

use wardian_grants::DefaultVariables;

pub(crate) const VARIABLES: DefaultVariables = DefaultVariables {
    // None is a secret, and each may change what a program declares, so it must not read as unset.
    readable: &[
        "CI",
        "HOME",
        "LANG",
        "LANGUAGE",
        "LC_*",
        "PATH",
        "PULUMI_DISABLE_RESOURCE_REFERENCES",
        "PULUMI_ENABLE_LEGACY_APPLY",
        "PULUMI_ERROR_ON_DEPENDENCY_CYCLES",
        "PULUMI_ERROR_OUTPUT_STRING",
        "SETUPTOOLS_USE_DISTUTILS",
        "TZ",
    ],
    absent: &[
        // Pulumi's own language host overwrites these, and the runtime has other sources for them.
        "PULUMI_CONFIG",
        "PULUMI_CONFIG_SECRET_KEYS",
        // These set up tracing and coverage, which the sandbox does not have.
        "COVERAGE_PROCESS_*",
        "COV_CORE_*",
        "PULUMI_OTEL_*",
        "TRACEPARENT",
        // The host makes the connections, with its own proxy and certificates.
        "*_PROXY",
        "*_proxy",
        "CURL_CA_BUNDLE",
        "REQUESTS_CA_BUNDLE",
        "SSLKEYLOGFILE",
        "SSL_CERT_DIR",
        "SSL_CERT_FILE",
        // These are for the interpreter and for pydantic themselves.
        "PYDANTIC_*",
        "PYTHON*",
        "_PYTHON*",
        // These choose the colours and the width of what is printed.
        "COLUMNS",
        "FORCE_COLOR",
        "LINES",
        "NO_COLOR",
        "TERM",
    ],
};
