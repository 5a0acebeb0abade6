//! The encoded values in a guest's messages, and in those that it is given. A value that needs no change keeps its
//! bytes.

use wardian_grants::Limit;
use wardian_proto::{DecodeError, Struct, UNKNOWN_MARKERS, UrnTable, WireValue};
use wardian_value::View;

use crate::contract::Value;
use crate::failure::Rejection;
use crate::run::Run;

impl Run {
    /// Decodes and checks a map of properties from the guest, and learns its secrets. An absent map is empty.
    pub(super) fn accept_properties(&mut self, properties: Option<&Struct>) -> Result<Value, Rejection> {
        let value = self.read_properties(properties)?;
        self.secrets.learn_sent(value.view());
        Ok(value)
    }

    /// Like [`Run::accept_properties`], and also makes secret each value that holds a secret's text. `given` is what a
    /// transform was given.
    ///
    /// The message's own secrets are learnt last. An `apply` on a secret may return a constant, which is then secret
    /// in one place and rightly plain in another.
    pub(super) fn guard_properties(
        &mut self,
        properties: &mut Option<Struct>,
        given: Option<View>,
    ) -> Result<Value, Rejection> {
        let sent = self.read_properties(properties.as_ref())?;
        let marked = self.secrets.mark_raw_entries(sent.view(), given);
        self.secrets.learn_sent(sent.view());
        if let Some(properties) = properties
            && let Some(marked) = &marked
        {
            *properties = properties.patched(marked.view())?;
        }
        let value = marked.unwrap_or(sent);
        self.secrets.note_authored(value.view());
        Ok(value)
    }

    /// Like [`Run::guard_properties`], for a resource's replacement trigger.
    pub(super) fn guard_trigger(
        &mut self,
        trigger: &mut Option<WireValue>,
        given: Option<View>,
    ) -> Result<(), Rejection> {
        let Some(trigger) = trigger else { return Ok(()) };
        let value = self.check_decoded(trigger.decode_strictly(self.max_parts(), &mut UrnTable::default()))?;
        self.secrets.learn_sent(value.view());
        if let Some(marked) = self.secrets.mark_raw(value.view(), given) {
            *trigger = trigger.patched(marked.view())?;
        }
        Ok(())
    }

    fn read_properties(&mut self, properties: Option<&Struct>) -> Result<Value, Rejection> {
        let Some(properties) = properties else { return Ok(Value::empty_map()) };
        self.check_decoded(properties.decode_strictly(self.max_parts(), &mut UrnTable::default()))
    }

    fn check_decoded(&mut self, decoded: Result<Value, DecodeError>) -> Result<Value, Rejection> {
        let limits = &self.settings.limits;
        let value = match decoded {
            Err(error) if error.is_too_deep() => return Err(Rejection::Limit(limits.exceeded(Limit::ValueDepth))),
            Err(error) if error.has_too_many_values() => return Err(Rejection::Limit(limits.exceeded(Limit::Memory))),
            decoded => decoded?,
        };
        self.check_value(value.view())?;
        Ok(value)
    }

    /// Learns the secrets in a map of properties from the engine, and makes it what the guest may see. Returns that as
    /// a value. `is_derived` says that it may be computed from a secret.
    pub(super) fn show_properties(
        &mut self,
        properties: &mut Option<Struct>,
        is_derived: bool,
    ) -> Result<Value, DecodeError> {
        let Some(properties) = properties else { return Ok(Value::empty_map()) };
        let value = properties.decode(&mut UrnTable::default())?;
        let shown = if is_derived { self.secrets.receive_derived(value) } else { self.secrets.receive(value) };
        self.secrets.note_shown(shown.view(), self.entities.next_id());
        if self.secrets.withholds() {
            *properties = properties.patched(shown.view())?;
        }
        properties.unify_markers()?;
        Ok(shown)
    }

    /// Like [`Run::show_properties`], for a resource's replacement trigger.
    pub(super) fn show_trigger(&mut self, trigger: Option<&mut WireValue>) -> Result<Value, DecodeError> {
        let Some(trigger) = trigger else { return Ok(Value::null()) };
        let shown = self.secrets.receive(trigger.decode(&mut UrnTable::default())?);
        self.secrets.note_shown(shown.view(), self.entities.next_id());
        if self.secrets.withholds() {
            *trigger = trigger.patched(shown.view())?;
        }
        trigger.unify_markers()?;
        Ok(shown)
    }

    /// Empties an ID that is unknown or withheld. An SDK takes an empty ID for unknown, and a marker for the ID itself.
    pub(super) fn show_id(&mut self, id: &mut String) {
        if UNKNOWN_MARKERS.contains(&id.as_str()) {
            return id.clear();
        }
        let shown = self.secrets.receive(id.as_str().into());
        if shown.view().contains_unknown() {
            id.clear();
        }
    }
}
