//! A program as data. Steps refer to the values and resources of earlier steps by number.

use wardian_report::Code;

pub type Id = usize;

/// Is in the text of each secret that a program makes.
pub const SECRET: &str = "planted-secret";

#[derive(Debug, Clone)]
pub enum Step {
    /// Defines the resource `id` and, unless it is a provider, the value `id`.
    Resource {
        id: Id,
        kind: Kind,
        links: Links,
    },
    Component {
        id: Id,
        links: Links,
        body: Vec<Step>,
        export: Option<Id>,
    },
    Map {
        id: Id,
        from: Id,
    },
    Join {
        id: Id,
        from: [Id; 2],
    },
    /// A new secret text, which is also logged.
    Secret {
        id: Id,
        from: Id,
    },
    /// A `then` that puts a value's bare text in the input of the resource `id`.
    Unmark {
        id: Id,
        from: Id,
    },
    Method {
        id: Id,
        of: Id,
        from: Id,
    },
    Invoke {
        id: Id,
        from: Id,
    },
    /// A spawned task that sleeps, and then awaits a value.
    Spawn {
        id: Id,
        from: Id,
    },
    /// An invoke that fails, and is recovered.
    Recover {
        id: Id,
    },
    Then {
        id: Id,
        from: Id,
        body: Vec<Step>,
        result: Id,
    },
    Defer {
        id: Id,
    },
    Set {
        deferred: Id,
        to: Id,
    },
    /// The main function waits for a value.
    Await {
        from: Id,
    },
    Export {
        id: Id,
        from: Id,
    },
    StackTransform {
        id: Id,
        needs: Id,
        invokes: bool,
    },
    InvokeTransform,
    /// The one fault of a broken program. It defines the value `id`, and the program's sound twin has it repaired.
    Plant {
        id: Id,
        fault: Plant,
        from: Id,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Echo,
    Gen,
    Read,
    Remote,
    Provider,
}

#[derive(Debug, Clone, Default)]
pub struct Links {
    pub inputs: Vec<Id>,
    pub depends_on: Vec<Id>,
    pub parent: Option<Id>,
    pub provider: Option<Id>,
    pub transform: bool,
    pub hook: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Plant {
    SetterDropped,
    /// A second value and a channel wait behind it, in a callback's hands.
    SetterDroppedWithVictims,
    Cycle(Through),
    Abandoned,
    ForeignFuture,
    MapFails,
    /// The enclosing code returns an error.
    Bail,
    Panic,
    TransformFails,
    TransformStuck,
    HookFails,
    InvokeFails,
    /// A method fails, and the program goes on as if it had not.
    MethodRecovered,
    /// An error has a secret in it, in a form that no mask knows.
    SecretFails,
    StepFails,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Through {
    Input,
    Parent,
    Provider,
    DependsOn,
    Member,
}

impl Plant {
    pub const ALL: [Plant; 19] = [
        Plant::SetterDropped,
        Plant::SetterDroppedWithVictims,
        Plant::Cycle(Through::Input),
        Plant::Cycle(Through::Parent),
        Plant::Cycle(Through::Provider),
        Plant::Cycle(Through::DependsOn),
        Plant::Cycle(Through::Member),
        Plant::Abandoned,
        Plant::ForeignFuture,
        Plant::MapFails,
        Plant::Bail,
        Plant::Panic,
        Plant::TransformFails,
        Plant::TransformStuck,
        Plant::HookFails,
        Plant::InvokeFails,
        Plant::MethodRecovered,
        Plant::SecretFails,
        Plant::StepFails,
    ];

    /// The code of its report, and words that the report's title must have.
    pub fn expected(self, in_then: bool) -> (Code, &'static str) {
        match self {
            Plant::SetterDropped | Plant::SetterDroppedWithVictims => (Code::NeverResolved, "`planted`"),
            Plant::Cycle(_) => (Code::Cycle, "`planted"),
            Plant::Abandoned => (Code::Abandoned, "`planted`"),
            Plant::ForeignFuture => (Code::ForeignFuture, "a spawned task"),
            Plant::MapFails => (Code::CallbackFailed, "planted"),
            Plant::Bail if in_then => (Code::CallbackFailed, "planted"),
            Plant::Bail => (Code::ProgramFailed, "planted"),
            Plant::Panic => (Code::Panic, "planted"),
            Plant::TransformFails | Plant::TransformStuck => (Code::TransformFailed, "`planted`"),
            Plant::HookFails => (Code::HookFailed, "`planted-new`"),
            Plant::InvokeFails => (Code::InvokeFailed, "test:index:fail"),
            Plant::MethodRecovered => (Code::InvokeFailed, "test:index:Remote/shout"),
            Plant::SecretFails => (Code::CallbackFailed, "secret"),
            Plant::StepFails => (Code::RegistrationFailed, "`planted-new`"),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub expected: (Code, &'static str),
    /// The names of the resources that the sound program makes, apart from the plant's and remote components' children.
    pub names: Vec<String>,
    /// Pairs of a resource and a child that it depends on through the child's parent.
    pub edges: Vec<(Id, Id)>,
    /// Pairs of a resource and the provider that it has from its parent.
    pub inherited: Vec<(Id, Id)>,
    /// Whether timing decides if some child is declared before a dependant of its parent, since one is in a `then`.
    pub has_racing_edges: bool,
}
