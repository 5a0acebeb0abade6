-- A JSON list of the rights that it has on some stacks alone, or empty if it has its rights on all.
ALTER TABLE tokens ADD COLUMN scopes TEXT NOT NULL DEFAULT '';
-- Whom a sign-in gave the token to, as `ISSUER#SUBJECT`.
ALTER TABLE tokens ADD COLUMN subject TEXT NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN subject TEXT NOT NULL DEFAULT '';
ALTER TABLE audit_queue ADD COLUMN subject TEXT NOT NULL DEFAULT '';
ALTER TABLE operations ADD COLUMN subject TEXT NOT NULL DEFAULT '';

-- The kind whose work it does or previews.
ALTER TABLE operations ADD COLUMN action TEXT NOT NULL DEFAULT 'up';
UPDATE operations SET action = kind WHERE kind <> 'preview';
-- What its author has said of it, as an encoded message of the API.
ALTER TABLE operations ADD COLUMN details BLOB NOT NULL DEFAULT '';
UPDATE operations SET details = CAST('' AS BLOB);
ALTER TABLE operations ADD COLUMN review TEXT NOT NULL DEFAULT 'none';
ALTER TABLE operations ADD COLUMN reviewer TEXT NOT NULL DEFAULT '';
-- The version of the state that it has left, or 0.
ALTER TABLE operations ADD COLUMN version BIGINT NOT NULL DEFAULT 0;
-- Whether it is an up that stays past its retention, with its components, so that its stack can roll back to it.
ALTER TABLE operations ADD COLUMN is_kept BIGINT NOT NULL DEFAULT 0;

ALTER TABLE stacks ADD COLUMN drift_interval BIGINT NOT NULL DEFAULT 0;
ALTER TABLE stacks ADD COLUMN drift_due BIGINT NOT NULL DEFAULT 0;
ALTER TABLE stacks ADD COLUMN drift_check TEXT NOT NULL DEFAULT '';
ALTER TABLE stacks ADD COLUMN drift_checked BIGINT NOT NULL DEFAULT 0;
ALTER TABLE stacks ADD COLUMN drifted BIGINT NOT NULL DEFAULT 0;

CREATE INDEX stacks_by_drift_due ON stacks (drift_due) WHERE drift_due <> 0;

-- The components, configuration and options of an operation, for as long as the operation is kept.
CREATE TABLE requests (
    operation TEXT PRIMARY KEY REFERENCES operations ON DELETE CASCADE,
    sealed_data BLOB NOT NULL
);

-- What the program of an operation that failed was waiting for, as an encoded message of the API.
CREATE TABLE wait_graphs (
    operation TEXT PRIMARY KEY REFERENCES operations ON DELETE CASCADE,
    data BLOB NOT NULL
);

-- The configuration that a stack remembers.
CREATE TABLE configurations (
    tenant TEXT NOT NULL,
    stack TEXT NOT NULL,
    size BIGINT NOT NULL,
    sealed_data BLOB NOT NULL,
    PRIMARY KEY (tenant, stack),
    FOREIGN KEY (tenant, stack) REFERENCES stacks
);

-- The other tenants that may read a stack's outputs.
CREATE TABLE shares (
    tenant TEXT NOT NULL,
    stack TEXT NOT NULL,
    reader TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    PRIMARY KEY (tenant, stack, reader),
    FOREIGN KEY (tenant, stack) REFERENCES stacks
);

CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL REFERENCES tenants,
    origin TEXT NOT NULL,
    -- A bit for each event.
    events BIGINT NOT NULL,
    created BIGINT NOT NULL,
    last_error TEXT NOT NULL,
    -- Its URL and its key.
    sealed_target BLOB NOT NULL
);

CREATE INDEX webhooks_by_tenant ON webhooks (tenant);

-- The messages that a webhook has not accepted yet.
CREATE TABLE deliveries (
    id TEXT PRIMARY KEY,
    webhook TEXT NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    operation TEXT NOT NULL,
    body TEXT NOT NULL,
    attempts BIGINT NOT NULL,
    due BIGINT NOT NULL
);

CREATE INDEX deliveries_by_due ON deliveries (due);

-- The running operations whose engine is someone's own CLI, with the size of their journals.
CREATE TABLE direct_updates (
    operation TEXT PRIMARY KEY REFERENCES operations ON DELETE CASCADE,
    expires BIGINT NOT NULL,
    batches BIGINT NOT NULL,
    bytes BIGINT NOT NULL
);

-- The revision of a stack that a token's CLI has last read, and may be about to edit.
CREATE TABLE direct_reads (
    token TEXT NOT NULL REFERENCES tokens ON DELETE CASCADE,
    stack TEXT NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (token, stack)
);
