//! The four promises, judged from what PostgreSQL and Temporal themselves have.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use wardian_cluster_tests::PostgresServer;
use wardian_service_tests::Figure;

use crate::MARK;
use crate::faults::Stage;

/// Has the server note which operation writes each stack's states and journals.
const LOG_WRITES: &str = "
    CREATE TABLE public.writes (place BIGSERIAL, operation TEXT);
    CREATE FUNCTION public.note_write() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
        INSERT INTO public.writes (operation) VALUES (NEW.operation); RETURN NULL;
    END $$;
    CREATE TRIGGER noted AFTER INSERT ON wardian.journals FOR EACH ROW EXECUTE FUNCTION public.note_write();
    CREATE TRIGGER noted AFTER INSERT ON wardian.states FOR EACH ROW EXECUTE FUNCTION public.note_write()";

const WRITES: &str = "SELECT tenant || '/' || stack, id FROM public.writes JOIN wardian.operations ON id = operation
    ORDER BY place";

/// The operations that have not ended exactly once.
const UNFINISHED: &str =
    "SELECT operation FROM wardian.audit WHERE action IN ('operation-submitted', 'operation-finished')
    GROUP BY operation HAVING count(*) <> 2";

const REPEATED: &str = "SELECT id FROM wardian.operations WHERE kind <> 'preview' AND (attempts > 1
    OR (SELECT count(*) FROM wardian.audit WHERE operation = id AND action = 'operation-started') > 1)";

/// Operations that started before an earlier one of their stack had ended. Only recoveries and previews may overtake.
const OUT_OF_TURN: &str = "SELECT a.id, b.id FROM wardian.operations a JOIN wardian.operations b USING (tenant, stack)
    WHERE a.sequence < b.sequence AND b.started < a.finished
        AND NOT (b.kind IN ('recover', 'preview') AND b.finished <= a.started)";

pub fn log_writes(postgres: &PostgresServer) {
    postgres.sql(LOG_WRITES);
}

pub async fn judge(stage: &Stage, acknowledged: &[String]) -> Vec<Figure> {
    // Reading the audit log gives its last entries their places.
    stage.operator.export_audit(None, u64::MAX).into_vec().await.unwrap();
    let rows = |sql| Vec::from_iter(stage.cluster.postgres.sql(sql).lines().map(str::to_owned));
    let finished = rows("SELECT id FROM wardian.operations WHERE phase = 'finished'");
    let lost = [rows(UNFINISHED), acknowledged.iter().filter(|id| !finished.contains(id)).cloned().collect()].concat();

    // Once another has written a state, its earlier writers must never do so again.
    let writes = rows(WRITES);
    let mut latest = BTreeMap::new();
    let mut seen = BTreeSet::new();
    let mut overlaps = rows(OUT_OF_TURN);
    for write in &writes {
        let (stack, writer) = write.split_once('|').unwrap();
        if latest.insert(stack, writer) != Some(writer) && !seen.insert(write) {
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

    let all = finished.len();
    let writes = writes.len();
    let verdict = |what: String, found: Vec<String>| {
        Figure::within(found.is_empty(), format!("{what}: {} {}", found.len(), found.join(", ")).trim_end().into())
    };
    vec![
        verdict(format!("Lost, of {all} with the faults' own and the recoveries"), lost),
        verdict("Updates that ran twice".into(), rows(REPEATED)),
        verdict(format!("Overlaps on a stack, by their times and in {writes} writes of states and journals"), overlaps),
        verdict("Secrets and values of configuration in Temporal's database".into(), leaked),
    ]
}
