-- What a cluster has besides the records. An unlogged table is empty after a crash, and is filled again by its users.

-- The server's clock, in microseconds since 1970. Machines' own clocks may differ.
CREATE FUNCTION clock() RETURNS BIGINT LANGUAGE sql
    RETURN (extract(epoch FROM clock_timestamp()) * 1000000)::BIGINT;

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    RAISE 'the audit log is append-only';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit EXECUTE FUNCTION refuse_change();

CREATE FUNCTION announce_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    PERFORM pg_notify('wardian_changes', NEW.id);
    RETURN NULL;
END $$;
CREATE TRIGGER announced AFTER UPDATE OF events, phase ON operations FOR EACH ROW EXECUTE FUNCTION announce_change();

-- It has a table for each tenant.
CREATE SCHEMA wardian_states;

-- Those tables. Whoever changes one, or who may use it, locks its row here.
CREATE TABLE buckets (name TEXT PRIMARY KEY);

-- The time until which a tenant's requests have used up its rate.
CREATE UNLOGGED TABLE paces (tenant TEXT PRIMARY KEY, due BIGINT NOT NULL);

CREATE UNLOGGED TABLE leases (name TEXT PRIMARY KEY, pool TEXT NOT NULL, expires BIGINT NOT NULL);
CREATE INDEX leases_by_pool ON leases (pool);

CREATE UNLOGGED TABLE answers (question TEXT PRIMARY KEY, body BYTEA NOT NULL, expires BIGINT NOT NULL);
