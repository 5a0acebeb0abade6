//! The four promises, judged from what PostgreSQL and Temporal themselves have.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use wardian_cluster_tests::PostgresServer;
use wardian_service_tests::Figure;

use crate::MARK;
use crate::faults::Stage;

/// Has the server note who writes each state, in every tenant's table from when that is made.
const LOG_WRITES: &str = "
    CREATE TABLE public.writes (place BIGSERIAL, state TEXT, role TEXT);
    CREATE FUNCTION public.note_write() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
        INSERT INTO public.writes (state, role) VALUES (TG_TABLE_NAME || NEW.key, session_user); RETURN NULL;
    END $$;
    CREATE FUNCTION public.watch_table() RETURNS event_trigger LANGUAGE plpgsql AS $$ DECLARE made TEXT; BEGIN
        FOR made IN SELECT object_identity FROM pg_event_trigger_ddl_commands()
            WHERE schema_name = 'wardian_states' AND object_type = 'table'
        LOOP EXECUTE 'CREATE TRIGGER noted AFTER UPDATE ON ' || made || ' FOR EACH ROW EXECUTE FUNCTION public.note_write()';
        END LOOP;
    END $$;
    CREATE EVENT TRIGGER watching ON ddl_command_end WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION public.watch_table()";

/// The operations that have not ended exactly once.
const UNFINISHED: &str =
    "SELECT operation FROM wardian.audit WHERE action IN ('operation-submitted', 'operation-finished')
    GROUP BY operation HAVING count(*) <> 2";

const REPEATED: &str = "SELECT id FROM wardian.operations WHERE kind <> 'preview' AND (attempts > 1
    OR (SELECT count(*) FROM wardian.audit WHERE operation = id AND action = 'operation-started') > 1)";

/// A later one of a stack that started before an earlier one had ended. Only recoveries and previews may overtake.
const OUT_OF_TURN: &str = "SELECT a.id, b.id FROM wardian.operations a JOIN wardian.operations b USING (tenant, stack)
    WHERE a.sequence < b.sequence AND b.started < a.finished
        AND NOT (b.kind IN ('recover', 'preview') AND b.finished <= a.started)";

pub fn log_writes(postgres: &PostgresServer) {
    postgres.sql(LOG_WRITES);
}

pub async fn judge(stage: &Stage, acknowledged: &[String]) -> Vec<Figure> {
    let rows = |sql| Vec::from_iter(stage.cluster.postgres.sql(sql).lines().map(str::to_owned));
    let finished = rows("SELECT id FROM wardian.operations WHERE phase = 'finished'");
    let lost = [rows(UNFINISHED), acknowledged.iter().filter(|id| !finished.contains(id)).cloned().collect()].concat();

    // Once another has written a state, its earlier writers must never do so again.
    let writes = rows("SELECT state, role FROM public.writes WHERE state LIKE '%.json' ORDER BY place");
    let (mut latest, mut seen, mut overlaps) = (BTreeMap::new(), BTreeSet::new(), rows(OUT_OF_TURN));
    for write in &writes {
        let (state, role) = write.split_once('|').unwrap();
        if latest.insert(state, role) != Some(role) && !seen.insert(write) {
            overlaps.push(write.clone());
        }
    }
    assert!(seen.len() >= acknowledged.len() / 2, "the writes were not logged");

    let stored = String::from_utf8_lossy(&stage.cluster.temporal.stored()).into_owned();
    assert!(acknowledged.iter().all(|id| stored.contains(id)), "this is not where the histories are");
    let forms = (0..3)
        .map(|skip| BASE64_STANDARD_NO_PAD.encode(&MARK[skip..skip + 12]))
        .chain([MARK.into(), "postgres://".into()]);
    let leaked = Vec::from_iter(forms.filter(|form| stored.contains(form)));

    let (all, writes) = (finished.len(), writes.len());
    let verdict = |what: String, found: Vec<String>| {
        Figure::within(found.is_empty(), format!("{what}: {} {}", found.len(), found.join(", ")).trim_end().into())
    };
    vec![
        verdict(format!("Lost, of {all} with the faults' own and the recoveries"), lost),
        verdict("Updates that ran twice".into(), rows(REPEATED)),
        verdict(format!("Overlaps on a stack, by their times and in {writes} writes of states"), overlaps),
        verdict("Secrets and values of configuration in Temporal's database".into(), leaked),
    ]
}
