//! A cap on what the mock stores. Unlike a real engine, the mock uses the memory of the process that hosts the program.

use crate::{Mock, Properties, Resource};

impl Mock {
    /// Counts what is about to be stored, and stops the deployment if the capacity is exceeded.
    pub(crate) fn charge(&mut self, bytes: usize) {
        self.stored += bytes as u64;
        if self.stored > self.setup.capacity && !self.deployment.capacity_exceeded {
            self.deployment.capacity_exceeded = true;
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
    let text_bytes: usize = texts.chain(resource.all_dependencies()).map(|text| text.len() + size_of::<String>()).sum();
    let trigger_bytes = resource.replacement_trigger.as_ref().map_or(0, |trigger| trigger.view().size());
    text_bytes
        + trigger_bytes
        + prost::Message::encoded_len(hooks)
        + of_properties(&resource.inputs)
        + of_properties(&resource.outputs)
}
