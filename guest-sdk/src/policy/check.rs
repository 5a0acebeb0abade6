//! One check of one policy, and what it finds.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::rc::Rc;

use super::Subject;
use crate::data::Data;
use crate::output::Absence;
use crate::{Error, Properties, object};

/// What a policy is given beside its resources: its settings, the stack's tags, and a way to report violations.
pub struct Check<Settings = ()> {
    /// From the pack's configuration, with defaults filled in.
    pub settings: Settings,
    pub(super) tags: Rc<Properties>,
    pub(super) trail: Rc<Trail>,
}

impl<Settings> Check<Settings> {
    /// Reports that the resource, or the stack as a whole, breaks the policy.
    pub fn violation(&self, message: impl Display) {
        self.trail.report(message, "");
    }

    /// Reports that one of a stack's resources breaks the policy.
    pub fn violation_on(&self, resource: &Subject, message: impl Display) {
        self.trail.report(message, &resource.urn);
    }

    /// One of the stack's tags.
    pub fn stack_tag(&self, name: &str) -> Option<&str> {
        match self.tags.0.get(name)? {
            Data::Text(value) => Some(value),
            _ => None,
        }
    }
}

/// What the running policy has met and found. The resources of a request share one.
#[derive(Default)]
pub(super) struct Trail {
    pub violations: RefCell<Vec<Properties>>,
    /// The first unknown that it asked for.
    pub unknown: RefCell<Option<Properties>>,
    pub has_read_secret: Cell<bool>,
}

impl Trail {
    /// What is reported after an unknown may rest on a guess at it, and is dropped.
    fn report(&self, message: impl Display, urn: &str) {
        let violation = object! { "message" => message.to_string(), "urn" => urn };
        if self.unknown.borrow().is_none() {
            self.violations.borrow_mut().push(violation);
        }
    }

    /// Notes an unknown, and gives the error with which `?` ends the policy.
    pub fn cut_short(&self, urn: &str, property: String) -> Error {
        self.unknown.borrow_mut().get_or_insert_with(|| object! { "urn" => urn, "property" => property });
        Error::passing(Absence::Unknown(None))
    }
}
