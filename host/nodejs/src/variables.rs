//! The environment variables that Pulumi's SDK and common packages look for, whatever the program does.

use wardian_grants::DefaultVariables;

pub(crate) const VARIABLES: DefaultVariables = DefaultVariables {
    // None is a secret, and each may change what a program declares, so it must not read as unset.
    readable: &[
        "CI",
        "DEBUG",
        "HOME",
        "LANG",
        "LC_ALL",
        "LC_MESSAGES",
        "NODE_ENV",
        "PULUMI_DISABLE_RESOURCE_REFERENCES",
        "PULUMI_ENABLE_LEGACY_APPLY",
        "PULUMI_ERROR_OUTPUT_STRING",
        "PULUMI_NODEJS_CACHE_DYNAMIC_PROVIDERS",
        "PULUMI_NODEJS_SKIP_COMPONENT_INPUTS",
        "TZ",
        "npm_lifecycle_event",
        "npm_package_name",
        "npm_package_version",
    ],
    absent: &[
        // Pulumi's own language host overwrites these, and the runtime has other sources for them.
        "PULUMI_CONFIG",
        "PULUMI_CONFIG_SECRET_KEYS",
        "PULUMI_NODEJS_*",
        // These set up tracing, logs and connections, which the sandbox does not have.
        "ARBORIST_DEBUG",
        "DEBUG_COLORS",
        "DEBUG_DEPTH",
        "GRPC_NODE_*",
        "GRPC_TRACE",
        "GRPC_VERBOSITY",
        "OTEL_LOG_LEVEL",
        "PULUMI_DEBUG_PROMISE_LEAKS",
        "PULUMI_OTEL_*",
        "TRACEPARENT",
        // These are for Node itself, and for its loaders.
        "NODE_DEBUG",
        "NODE_DISABLE_COLORS",
        "NODE_INSPECTOR_IPC",
        "NODE_OPTIONS",
        "NODE_PATH",
        "TSC_*",
        "TS_NODE_*",
        "VSCODE_INSPECTOR_OPTIONS",
        // Packages look for these to choose colours, and to tell Windows.
        "OSTYPE",
        "TEAMCITY_VERSION",
        "TERM_PROGRAM",
        "TERM_PROGRAM_VERSION",
        // Function serialization loads parts of npm, which look for these.
        "NOPROXY",
        "TESTING_TAR_FAKE_PLATFORM",
        "_ISEXE_TEST_PLATFORM_",
        "__FAKE_*",
        "__MINIMATCH_TESTING_PLATFORM__",
        "__TESTING_*",
    ],
};
