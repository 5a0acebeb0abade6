-- When an operation was given its turn, or was last handed to a worker's queue. It is 0 before that, and after its end.
ALTER TABLE operations ADD COLUMN offered BIGINT NOT NULL DEFAULT 0;
-- How often a worker has started it.
ALTER TABLE operations ADD COLUMN attempts BIGINT NOT NULL DEFAULT 0;

UPDATE operations SET attempts = 1 WHERE started <> 0;
UPDATE operations SET offered = started WHERE phase = 'running';

DROP INDEX one_at_a_time;
CREATE UNIQUE INDEX one_at_a_time ON operations (tenant, stack) WHERE offered <> 0;
