//! Formatting with outputs.

use std::rc::Rc;

use super::combine::join;
use super::{AnyOutput, AsOutput, Output};

/// Like `format!`, but any argument may be an output, and the result is an `Output<String>`.
///
/// ```no_run
/// # use wardian::prelude::*;
/// # let (host, port) = ("db", Output::new(5432));
/// let url = interpolate!("postgres://{host}:{port}/{}", "orders");
/// ```
#[macro_export]
macro_rules! interpolate {
    ($template:literal $(, $argument:expr)* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::__private::{Hole as __Hole, OutputHole as _, PlainHole as _, Template as __Template};
        $crate::__private::interpolate!($template $(, $argument)*)
    }};
}

/// The pieces of an interpolated string, some of which wait for outputs.
#[derive(Default)]
pub struct Template {
    outputs: Vec<Rc<dyn AnyOutput>>,
    pieces: Vec<Box<dyn FnOnce() -> Option<String>>>,
}

#[allow(missing_docs)]
impl Template {
    pub fn text(&mut self, text: String) {
        self.pieces.push(Box::new(|| Some(text)));
    }

    #[track_caller]
    pub fn finish(self) -> Output<String> {
        join(self.outputs, || self.pieces.into_iter().map(|piece| piece()).collect())
    }
}

/// An argument of `interpolate!`. Method lookup tries [`OutputHole`] first, and falls back to [`PlainHole`] if the
/// argument is not an output.
pub struct Hole<'a, T: ?Sized>(pub &'a T);

#[allow(missing_docs)]
pub trait OutputHole {
    type Value;

    fn fill(&self, template: &mut Template, format: impl FnOnce(&Self::Value) -> String + 'static);
}

impl<O: AsOutput> OutputHole for Hole<'_, O> {
    type Value = O::Value;

    fn fill(&self, template: &mut Template, format: impl FnOnce(&O::Value) -> String + 'static) {
        let output = self.0.as_output();
        template.outputs.push(output.to_any());
        template.pieces.push(Box::new(move || output.peek()?.value.as_ref().ok().map(format)));
    }
}

#[allow(missing_docs)]
pub trait PlainHole {
    type Value: ?Sized;

    fn fill(&self, template: &mut Template, format: impl FnOnce(&Self::Value) -> String);
}

impl<T: ?Sized> PlainHole for &Hole<'_, T> {
    type Value = T;

    fn fill(&self, template: &mut Template, format: impl FnOnce(&T) -> String) {
        template.text(format(self.0));
    }
}
