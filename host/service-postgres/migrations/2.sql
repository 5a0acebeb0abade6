-- Old audit entries expire.
CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON audit EXECUTE FUNCTION refuse_change();

-- States move into the records as a process starts. An engine that is still running finds no table to write to.
ALTER SCHEMA wardian_states RENAME TO wardian_old_states;
DROP TABLE buckets;
