-- Times are milliseconds since 1970. A `sealed_` column is encrypted under the service's key.

CREATE TABLE facts (
    name TEXT PRIMARY KEY,
    value BLOB NOT NULL
);

CREATE TABLE tenants (
    name TEXT PRIMARY KEY,
    settings TEXT NOT NULL,
    -- Copied from the settings, so that one query can choose the next operation.
    concurrency BIGINT NOT NULL,
    -- Higher for a tenant whose last operation started later.
    turn BIGINT NOT NULL,
    sealed_vault BLOB NOT NULL,
    created BIGINT NOT NULL
);

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    -- Empty for an operator.
    tenant TEXT NOT NULL,
    label TEXT NOT NULL,
    rights BIGINT NOT NULL,
    created BIGINT NOT NULL,
    expires BIGINT NOT NULL,
    revoked BIGINT NOT NULL
);

CREATE TABLE components (
    tenant TEXT NOT NULL REFERENCES tenants,
    digest TEXT NOT NULL,
    size BIGINT NOT NULL,
    uploaded BIGINT NOT NULL,
    used BIGINT NOT NULL,
    PRIMARY KEY (tenant, digest)
);

CREATE TABLE component_parts (
    tenant TEXT NOT NULL,
    digest TEXT NOT NULL,
    part BIGINT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (tenant, digest, part),
    FOREIGN KEY (tenant, digest) REFERENCES components ON DELETE CASCADE
);

-- The components that must stay. A holder is an unfinished operation's ID, or a stack's `PROJECT/NAME`.
CREATE TABLE holds (
    tenant TEXT NOT NULL,
    holder TEXT NOT NULL,
    -- A provider's name, or whatever else tells a holder's components apart.
    role TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (tenant, holder, role),
    FOREIGN KEY (tenant, digest) REFERENCES components
);

CREATE TABLE stacks (
    tenant TEXT NOT NULL REFERENCES tenants,
    -- `PROJECT/NAME`.
    name TEXT NOT NULL,
    interrupted_by TEXT NOT NULL,
    -- Grows with each operation that may have changed the state.
    revision BIGINT NOT NULL,
    updated BIGINT NOT NULL,
    size BIGINT NOT NULL,
    PRIMARY KEY (tenant, name)
);

CREATE TABLE operations (
    id TEXT PRIMARY KEY,
    sequence BIGINT NOT NULL UNIQUE,
    tenant TEXT NOT NULL,
    stack TEXT NOT NULL,
    kind TEXT NOT NULL,
    phase TEXT NOT NULL,
    component TEXT NOT NULL,
    token TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    -- Keyed hashes: of the whole request, and of what an approval compares.
    fingerprint BLOB NOT NULL,
    binding BLOB NOT NULL,
    approved_preview TEXT NOT NULL,
    -- Its stack's, when it started.
    revision BIGINT NOT NULL,
    submitted BIGINT NOT NULL,
    started BIGINT NOT NULL,
    finished BIGINT NOT NULL,
    stop TEXT NOT NULL,
    worker TEXT NOT NULL,
    events BIGINT NOT NULL,
    -- The bytes of its events, its result and its attachment.
    size BIGINT NOT NULL,
    result BLOB NOT NULL,
    FOREIGN KEY (tenant, stack) REFERENCES stacks
);

CREATE UNIQUE INDEX operations_by_key ON operations (tenant, idempotency_key) WHERE idempotency_key <> '';
CREATE UNIQUE INDEX one_at_a_time ON operations (tenant, stack) WHERE phase = 'running';
CREATE INDEX operations_by_phase ON operations (phase, tenant, sequence);
CREATE INDEX operations_by_tenant ON operations (tenant, sequence, size);
CREATE INDEX operations_by_stack ON operations (tenant, stack, sequence);

-- An unfinished operation's request, or a finished preview's plan.
CREATE TABLE attachments (
    operation TEXT PRIMARY KEY REFERENCES operations ON DELETE CASCADE,
    sealed_data BLOB NOT NULL
);

CREATE TABLE events (
    operation TEXT NOT NULL REFERENCES operations ON DELETE CASCADE,
    place BIGINT NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (operation, place)
);

CREATE TABLE audit (
    sequence BIGINT PRIMARY KEY,
    time BIGINT NOT NULL,
    tenant TEXT NOT NULL,
    token TEXT NOT NULL,
    action TEXT NOT NULL,
    operation TEXT NOT NULL,
    detail TEXT NOT NULL
);

CREATE INDEX audit_by_tenant ON audit (tenant, sequence);
