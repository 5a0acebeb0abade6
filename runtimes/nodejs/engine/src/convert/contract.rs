//! The WIT's records, as the objects that `layer/core/host.ts` describes.

use rquickjs::{Ctx, Error, FromJs, IntoJs, Object, Result, Value};

use super::{Nodes, Text};
use crate::bindings::wardian::pulumi::types::{
    Activity, Deferred, Event, Origin, Setter, Site, Snapshot, Task, TaskKind, Wait, WaitTarget,
};

impl<'js> FromJs<'js> for Site {
    /// `undefined` is a place that is not known.
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let Some(site) = Option::<Object>::from_js(ctx, value)? else {
            return Ok(Self { file: String::new(), line: 0, column: 0 });
        };
        Ok(Self { file: site.get::<_, Text>("file")?.0, line: site.get("line")?, column: site.get("column")? })
    }
}

impl<'js> FromJs<'js> for Origin {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let origin = Object::from_js(ctx, value)?;
        Ok(Self { site: origin.get("site")?, owner: 0, call: origin.get("call")? })
    }
}

impl<'js> FromJs<'js> for Activity {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let activity = Object::from_js(ctx, value)?;
        let kind = match activity.get::<_, String>("kind")?.as_str() {
            "main" => TaskKind::Main,
            "spawned" => TaskKind::Spawned,
            "then" => TaskKind::Then,
            "relay" => TaskKind::Relay,
            "callback" => TaskKind::Callback,
            _ => return Err(Error::new_from_js("a string", "a kind of task")),
        };
        Ok(Self { kind, site: activity.get("site")? })
    }
}

impl<'js> FromJs<'js> for Wait {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let wait = Object::from_js(ctx, value)?;
        let target = match (wait.get("entity")?, wait.get("task")?) {
            (Some(entity), _) => WaitTarget::Entity(entity),
            (_, Some(task)) => WaitTarget::Task(task),
            _ => WaitTarget::Deferred(wait.get("deferred")?),
        };
        Ok(Self { target, label: wait.get::<_, Text>("label")?.0, site: None })
    }
}

impl<'js> FromJs<'js> for Task {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let task = Object::from_js(ctx, value)?;
        Ok(Self {
            id: task.get("id")?,
            activity: task.get("activity")?,
            submits: task.get("submits")?,
            waits: task.get("waits")?,
        })
    }
}

impl<'js> FromJs<'js> for Deferred {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let deferred = Object::from_js(ctx, value)?;
        Ok(Self { id: deferred.get("id")?, site: deferred.get("site")?, setter: Setter::Held(deferred.get("holder")?) })
    }
}

impl<'js> FromJs<'js> for Snapshot {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let snapshot = Object::from_js(ctx, value)?;
        Ok(Self { tasks: snapshot.get("tasks")?, deferreds: snapshot.get("deferreds")? })
    }
}

impl<'js> IntoJs<'js> for Event {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        let event = Object::new(ctx.clone())?;
        match self {
            Event::Call(call) => {
                event.set("call", call.id)?;
                event.set("value", Nodes(call.arguments))?;
            }
            Event::Reply(reply) => {
                event.set("entity", reply.entity)?;
                match reply.outcome {
                    Ok(value) => event.set("value", Nodes(value))?,
                    Err(failure) => {
                        let description = Object::new(ctx.clone())?;
                        description.set("id", failure.id)?;
                        description.set("message", failure.message)?;
                        event.set("failure", description)?;
                    }
                }
            }
        }
        Ok(event.into_value())
    }
}
