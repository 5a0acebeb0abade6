//! A cap on what the mock stores. Unlike a real engine's, its memory is that of the program's host.

use crate::{Mock, Properties, Resource};

impl Mock {
    /// Counts what is about to be stored, and stops the deployment if that is too much.
    pub(crate) fn charge(&mut self, bytes: usize) {
        self.stored += bytes as u64;
        if self.stored > self.setup.capacity && !self.record.overfull {
            self.record.overfull = true;
            self.stop();
        }
    }
}

pub(crate) fn of_properties(properties: &Properties) -> usize {
    let sizes = properties.iter().map(|(key, value)| {
        let value = value.view();
        key.len() + value.size() + size_of_val(value.nodes())
    });
    sizes.sum()
}

pub(crate) fn of_resource(resource: &Resource) -> usize {
    let Resource { ignore_changes, replace_on_changes, additional_secret_outputs, hooks, .. } = resource;
    let lists = [ignore_changes, replace_on_changes, additional_secret_outputs].into_iter().flatten();
    let texts = lists.chain([&resource.urn, &resource.id, &resource.import_id]).map(String::as_str);
    let texts: usize = texts.chain(resource.needs()).map(|text| text.len() + size_of::<String>()).sum();
    let trigger = resource.replacement_trigger.as_ref().map_or(0, |trigger| trigger.view().size());
    texts
        + trigger
        + prost::Message::encoded_len(hooks)
        + of_properties(&resource.inputs)
        + of_properties(&resource.outputs)
}
