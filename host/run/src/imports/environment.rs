//! The guest's environment variables.

use wardian_grants::{Denial, Grant, Permission};

use super::Violation;
use crate::contract::{FailureId, Site};
use crate::driver::Frame;
use crate::run::Run;

impl Run {
    /// Reads a variable that must be granted, whether or not it is set. For a denial, this returns the failure's ID and
    /// message.
    pub fn variable(
        &mut self,
        name: &str,
        site: Site,
    ) -> Result<Result<Option<String>, (FailureId, String)>, Violation> {
        self.require_alive()?;
        let permission = Permission::Named(Grant::Env, name.into());
        let denial = match self.authorizer.check(&permission).and_then(|()| self.look_up(name)) {
            Ok(value) => return Ok(Ok(value)),
            Err(denial) => denial,
        };
        let message = denial.to_string();
        let backtrace = [Frame { function: site.to_string(), site: Some(site) }];
        let failure = self.add_denial(denial, &backtrace, None);
        self.enforce_limits(None)?;
        Ok(Err((failure, message)))
    }

    /// Looks for a variable. The caller passes a denial on to [`Run::denied`], with the guest's backtrace.
    pub fn look_up(&self, name: &str) -> Result<Option<String>, Denial> {
        let environment = &self.settings.environment;
        if let Some(withheld) = environment.withheld.get(name) {
            return Err(withheld.denial(name));
        }
        self.authorizer.probed(Grant::Env, name);
        Ok(environment.granted.get(name).cloned())
    }

    /// The granted variables, and a denial if there are others. The caller passes that denial on to [`Run::denied`].
    pub fn read_all_variables(&self) -> (Vec<(String, String)>, Option<Denial>) {
        let environment = &self.settings.environment;
        let denial = if environment.withheld.is_empty() { None } else { Some(Denial::all_variables()) };
        (Vec::from_iter(environment.granted.clone()), denial)
    }

    /// The name of each variable that is set, in order, and whether the guest may read it.
    pub fn variable_names(&self) -> Vec<(String, bool)> {
        let environment = &self.settings.environment;
        let granted = environment.granted.keys().map(|name| (name.clone(), true));
        let withheld = environment.withheld.keys().map(|name| (name.clone(), false));
        let mut names = Vec::from_iter(granted.chain(withheld));
        names.sort_unstable();
        names
    }
}
