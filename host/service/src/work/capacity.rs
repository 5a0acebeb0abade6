//! How much work one process takes on: a number of operations, and the memory that they may use together.

use std::fs;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;
use wardian_service_operation::Cgroups;
use wardian_service_store::{Error, Records};

use crate::Config;
use crate::settings::Settings;

pub(crate) struct Capacity {
    slots: usize,
    memory: u64,
    used: Mutex<Used>,
    /// Each [`Place`] holds a receiver.
    places: watch::Sender<()>,
}

#[derive(Default)]
struct Used {
    slots: usize,
    memory: u64,
}

/// What an operation asks of the process.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    /// The most that its guests and its engine may use.
    memory: u64,
    /// Whether it must leave room for a tenant that has nothing running.
    leaves_room: bool,
}

/// An operation's share of the capacity, until this is dropped.
pub(crate) struct Place {
    capacity: Arc<Capacity>,
    memory: u64,
    _held: watch::Receiver<()>,
}

impl Need {
    pub fn of(records: &mut Records, tenant: &str) -> Result<Self, Error> {
        // An operation whose tenant's settings cannot be read ends as soon as it starts.
        let memory = Settings::of_tenant(records, tenant)?.memory();
        Ok(Self { memory, leaves_room: records.is_ahead_of_another(tenant)? })
    }
}

impl Capacity {
    pub fn new(config: &Config) -> Arc<Self> {
        let of_machine = machine_memory().into_iter().chain(Cgroups::own_memory_limit()).min();
        let memory = config.memory.or(of_machine).unwrap_or(u64::MAX);
        Arc::new(Self { slots: config.concurrency, memory, used: Mutex::default(), places: watch::Sender::new(()) })
    }

    pub fn is_full(&self) -> bool {
        self.used().slots >= self.slots
    }

    /// A process that runs nothing has a place for any operation.
    pub fn reserve(self: &Arc<Self>, need: Need) -> Option<Place> {
        let mut used = self.used();
        let mut slots = used.slots + 1;
        let mut memory = used.memory.saturating_add(need.memory);
        if need.leaves_room {
            slots += 1;
            memory = memory.saturating_add(Settings::default().memory());
        }
        if used.slots > 0 && (slots > self.slots || memory > self.memory) {
            return None;
        }
        used.slots += 1;
        used.memory = used.memory.saturating_add(need.memory);
        Some(Place { capacity: Arc::clone(self), memory: need.memory, _held: self.places.subscribe() })
    }

    /// Waits until no operation has a place.
    #[cfg(feature = "cluster")]
    pub async fn emptied(&self) {
        self.places.closed().await;
    }

    fn used(&self) -> MutexGuard<'_, Used> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut used = self.capacity.used();
        used.slots -= 1;
        used.memory = used.memory.saturating_sub(self.memory);
    }
}

fn machine_memory() -> Option<u64> {
    let text = fs::read_to_string("/proc/meminfo").ok()?;
    let kibibytes = text.lines().find_map(|line| line.strip_prefix("MemTotal:")?.trim().strip_suffix(" kB"))?;
    Some(kibibytes.parse::<u64>().ok()? << 10)
}
