//! One check of one policy, and what it finds.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::rc::Rc;

use super::Subject;
use crate::data::Data;
use crate::output::Absence;
use crate::{Error, Properties, object};

/// The context that a policy receives with its resources: its settings, the stack's tags, and methods that report
/// violations.
pub struct Check<Settings = ()> {
    /// The policy's settings from the pack's configuration, with defaults filled in.
    pub settings: Settings,
    pub(super) tags: Rc<Properties>,
    pub(super) findings: Rc<Findings>,
}

impl<Settings> Check<Settings> {
    /// Reports that the resource, or the stack as a whole, breaks the policy.
    pub fn violation(&self, message: impl Display) {
        self.findings.report(message, "");
    }

    /// Reports that one of a stack's resources breaks the policy.
    pub fn violation_on(&self, resource: &Subject, message: impl Display) {
        self.findings.report(message, &resource.urn);
    }

    /// The value of one of the stack's tags, or `None` if the stack has no such tag.
    pub fn stack_tag(&self, name: &str) -> Option<&str> {
        match self.tags.0.get(name)? {
            Data::Text(value) => Some(value),
            _ => None,
        }
    }
}

/// What the running policy has found so far. All the resources of one request share this.
#[derive(Default)]
pub(super) struct Findings {
    pub violations: RefCell<Vec<Properties>>,
    /// The first unknown property that the policy tried to read.
    pub unknown: RefCell<Option<Properties>>,
    pub has_read_secret: Cell<bool>,
}

impl Findings {
    /// Records a violation. A violation that is reported after an unknown was read is dropped, since it may rest on a
    /// guess at the unknown value.
    fn report(&self, message: impl Display, urn: &str) {
        let violation = object! { "message" => message.to_string(), "urn" => urn };
        if self.unknown.borrow().is_none() {
            self.violations.borrow_mut().push(violation);
        }
    }

    /// Records that the policy read an unknown, and returns the error with which `?` ends the policy.
    pub fn stop_at_unknown(&self, urn: &str, property: String) -> Error {
        self.unknown.borrow_mut().get_or_insert_with(|| object! { "urn" => urn, "property" => property });
        Error::propagated(Absence::Unknown(None))
    }
}
