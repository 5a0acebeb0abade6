//! Keeps SIGTERM ignored in a tree, whose programs would otherwise set their own handlers as they start.

use std::collections::BTreeMap;

use rustix::process::Signal;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

/// From now on, in this thread and in all that it starts, setting SIGTERM's handler succeeds and does nothing.
pub(super) fn keep_ignored() -> anyhow::Result<()> {
    let is_sigterm = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, Signal::TERM.as_raw() as u64)?;
    let has_handler = SeccompCondition::new(1, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, 0)?;
    let rules = BTreeMap::from([(libc::SYS_rt_sigaction, vec![SeccompRule::new(vec![is_sigterm, has_handler])?])]);
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(0), architecture)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
