//! Turns records into cells, and back.

use super::Result;
use crate::{Cell, Error};

pub(super) type Cells = std::vec::IntoIter<Cell>;

pub(super) trait Row: Sized {
    fn read(cells: &mut Cells) -> Result<Self>;
}

pub(super) trait Parameter {
    fn cell(&self) -> Cell;
}

macro_rules! cells {
    ($($value:expr),*) => {
        &{
            use $crate::records::rows::Parameter;
            [$($value.cell()),*]
        }
    };
}

/// Defines a struct whose fields are columns of the table, by the same names.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident in $table:literal {
        $(#[$first_doc:meta])* $first:ident: $first_type:ty, $($(#[$field_doc:meta])* $field:ident: $type:ty,)*
    }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq, Eq)]
        pub struct $name {
            $(#[$first_doc])* pub $first: $first_type,
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl $name {
            const COLUMNS: &str = concat!(stringify!($first) $(, ", ", stringify!($field))*);

            /// A query for whole records, which goes on with `rest`.
            pub(super) fn select(rest: &str) -> String {
                format!("SELECT {} FROM {} {rest}", Self::COLUMNS, $table)
            }

            /// Adds the record, with `rest` for what to do on a conflict.
            pub(super) fn insert(&self, records: &mut Records, rest: &str) -> Result<()> {
                let cells = cells![self.$first $(, self.$field)*];
                let places = crate::copy::places(0, cells.len());
                records.run(&format!("INSERT INTO {} ({}) VALUES {places} {rest}", $table, Self::COLUMNS), cells)
            }
        }

        impl super::Row for $name {
            fn read(cells: &mut super::rows::Cells) -> Result<Self> {
                Ok(Self { $first: super::Row::read(cells)?, $($field: super::Row::read(cells)?,)* })
            }
        }
    };
}

/// Defines an enum that is stored as a word. The first is the default.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            #[default]
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl super::rows::Parameter for $name {
            fn cell(&self) -> crate::Cell {
                crate::Cell::Text(self.word().into())
            }
        }

        impl super::Row for $name {
            fn read(cells: &mut super::rows::Cells) -> Result<Self> {
                match String::read(cells)?.as_str() {
                    $($word => Ok(Self::$variant),)*
                    _ => Err(super::rows::mistyped()),
                }
            }
        }
    };
}

macro_rules! columns {
    ($($variant:ident: $owned:ty, $borrowed:ty;)*) => {$(
        impl Parameter for $borrowed {
            fn cell(&self) -> Cell {
                Cell::$variant(self.to_owned())
            }
        }

        impl Row for $owned {
            fn read(cells: &mut Cells) -> Result<Self> {
                match cells.next() {
                    Some(Cell::$variant(value)) => Ok(value),
                    _ => Err(mistyped()),
                }
            }
        }
    )*};
}

columns! {
    Integer: i64, i64;
    Text: String, str;
    Bytes: Vec<u8>, [u8];
}

impl Parameter for bool {
    fn cell(&self) -> Cell {
        Cell::Integer((*self).into())
    }
}

impl Row for bool {
    fn read(cells: &mut Cells) -> Result<Self> {
        Ok(i64::read(cells)? != 0)
    }
}

impl<A: Row, B: Row> Row for (A, B) {
    fn read(cells: &mut Cells) -> Result<Self> {
        Ok((A::read(cells)?, B::read(cells)?))
    }
}

pub(super) fn mistyped() -> Error {
    Error::Failed("a column holds something that Wardian did not write".into())
}
