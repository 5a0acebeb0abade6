//! Turns records into SQL values, and back.

use super::Result;
use crate::{Error, SqlValue};

pub(super) type Columns = std::vec::IntoIter<SqlValue>;

pub(super) trait Row: Sized {
    fn read(values: &mut Columns) -> Result<Self>;
}

pub(super) trait Parameter {
    fn to_sql_value(&self) -> SqlValue;
}

macro_rules! params {
    ($($value:expr),*) => {
        &{
            use $crate::records::rows::Parameter;
            [$($value.to_sql_value()),*]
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

        #[allow(dead_code, reason = "not every table needs each of these")]
        impl $name {
            const COLUMNS: &str = concat!(stringify!($first) $(, ", ", stringify!($field))*);

            /// A query for whole records. `rest` is the SQL that follows the table's name.
            pub(super) fn select(rest: &str) -> String {
                format!("SELECT {} FROM {} {rest}", Self::COLUMNS, $table)
            }

            pub(super) fn values(&self) -> Vec<crate::SqlValue> {
                use $crate::records::rows::Parameter;
                vec![self.$first.to_sql_value() $(, self.$field.to_sql_value())*]
            }

            /// Inserts the record. `rest` is the SQL that says what to do on a conflict.
            pub(super) fn insert(&self, records: &mut Records, rest: &str) -> Result<()> {
                self.try_insert(records, rest).map(drop)
            }

            /// Like `insert`, and returns whether a row has changed.
            pub(super) fn try_insert(&self, records: &mut Records, rest: &str) -> Result<bool> {
                let values = self.values();
                let placeholders = crate::copy::placeholders(0, values.len());
                let sql = format!("INSERT INTO {} ({}) VALUES {placeholders} {rest}", $table, Self::COLUMNS);
                Ok(records.0.execute(&sql, &values)? > 0)
            }
        }

        impl super::Row for $name {
            fn read(values: &mut super::rows::Columns) -> Result<Self> {
                Ok(Self { $first: super::Row::read(values)?, $($field: super::Row::read(values)?,)* })
            }
        }
    };
}

/// Defines an enum that is stored as text. The first variant is the default.
macro_rules! text_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            #[default]
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl super::rows::Parameter for $name {
            fn to_sql_value(&self) -> crate::SqlValue {
                crate::SqlValue::Text(self.as_str().into())
            }
        }

        impl super::Row for $name {
            fn read(values: &mut super::rows::Columns) -> Result<Self> {
                match String::read(values)?.as_str() {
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
            fn to_sql_value(&self) -> SqlValue {
                SqlValue::$variant(self.to_owned())
            }
        }

        impl Row for $owned {
            fn read(values: &mut Columns) -> Result<Self> {
                match values.next() {
                    Some(SqlValue::$variant(value)) => Ok(value),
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
    fn to_sql_value(&self) -> SqlValue {
        SqlValue::Integer((*self).into())
    }
}

impl Row for bool {
    fn read(values: &mut Columns) -> Result<Self> {
        Ok(i64::read(values)? != 0)
    }
}

impl<A: Row, B: Row> Row for (A, B) {
    fn read(values: &mut Columns) -> Result<Self> {
        Ok((A::read(values)?, B::read(values)?))
    }
}

pub(super) fn mistyped() -> Error {
    Error::Failed("a column holds something that Wardian did not write".into())
}
