-- The version of its current state. It is 0 until an engine has written one, and only then may `states` have no row.
ALTER TABLE stacks ADD COLUMN version BIGINT NOT NULL DEFAULT 0;
-- How many resources and pending steps that state has.
ALTER TABLE stacks ADD COLUMN resources BIGINT NOT NULL DEFAULT 0;
-- 0 for a stack that was only previewed, or was removed. Its row stays for as long as its operations do.
ALTER TABLE stacks ADD COLUMN is_listed BIGINT NOT NULL DEFAULT 0;

-- The states of these stacks are still in Pulumi's own backends, from which the service takes them as it starts.
UPDATE stacks SET version = 1 WHERE revision <> 0;
UPDATE stacks SET is_listed = 1 WHERE revision <> 0
    OR (tenant, name) IN (SELECT tenant, stack FROM operations WHERE kind <> 'preview');

-- Whether its bytes are a project's manifest, whose files are in `contents`.
ALTER TABLE components ADD COLUMN is_project BIGINT NOT NULL DEFAULT 0;

-- The audit entries up to this sequence number are older than the tenant, though they may have its name.
ALTER TABLE tenants ADD COLUMN audit_floor BIGINT NOT NULL DEFAULT 0;

CREATE TABLE states (
    tenant TEXT NOT NULL,
    stack TEXT NOT NULL,
    version BIGINT NOT NULL,
    -- The operation that left it.
    operation TEXT NOT NULL,
    -- When the next version was written, or 0.
    superseded BIGINT NOT NULL,
    size BIGINT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (tenant, stack, version),
    FOREIGN KEY (tenant, stack) REFERENCES stacks
);

CREATE INDEX states_by_age ON states (tenant, superseded, size);

-- The batches of entries that a running operation's engine has written since its stack's current state.
CREATE TABLE journals (
    operation TEXT NOT NULL REFERENCES operations ON DELETE CASCADE,
    place BIGINT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (operation, place)
);

-- The files of a tenant's projects, compressed, by the digests of their bytes.
CREATE TABLE contents (
    tenant TEXT NOT NULL REFERENCES tenants,
    digest TEXT NOT NULL,
    -- The file's own size.
    length BIGINT NOT NULL,
    uploaded BIGINT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (tenant, digest)
);

-- Audit entries that have no sequence number yet. Writers then need no lock in common.
CREATE TABLE audit_queue (
    id INTEGER PRIMARY KEY,
    time BIGINT NOT NULL,
    tenant TEXT NOT NULL,
    token TEXT NOT NULL,
    action TEXT NOT NULL,
    operation TEXT NOT NULL,
    detail TEXT NOT NULL
);

-- The bytes that a tenant has in `audit` and in `contents`, which have too many rows to add up for each request.
CREATE TABLE sizes (
    tenant TEXT NOT NULL,
    subject TEXT NOT NULL,
    size BIGINT NOT NULL,
    PRIMARY KEY (tenant, subject)
);

INSERT INTO sizes SELECT tenant, 'audit', sum(length(detail) + 128) FROM audit GROUP BY tenant;
