//! The code that `#[derive(Schema)]` expands to.

#[doc(hidden)]
#[macro_export]
macro_rules! __schema {
    (struct $name:ident $label:literal $docs:tt {
        $($field:ident ($key:expr) $field_docs:tt ($type:ty) $secret:literal ($($default:expr)?))*
    }) => {
        const _: () = {
            use ::core::result::Result as __Result;
            use $crate::provider::__private as __p;

            impl $crate::provider::Object for $name {
                const DOCS: &'static [&'static str] = &$docs;

                fn fields() -> ::std::vec::Vec<__p::Field> {
                    ::std::vec![$(__p::Field::new::<$type>($key, &$field_docs, $secret)$(.or($default))?),*]
                }
            }

            impl $crate::provider::Schema for $name {
                fn shape() -> __p::Shape {
                    let named = __p::Named { id: ::core::any::TypeId::of::<Self>(), name: $label, docs: &$docs };
                    __p::Shape::Object(named, <Self as $crate::provider::Object>::fields)
                }

                fn read(reader: __p::Reader<'_>) -> __Result<Self, __p::TypeError> {
                    let mut _fields = reader.object::<Self>()?;
                    __Result::Ok(Self { $($field: _fields.read::<$type>()?),* })
                }
            }

            impl __p::serde::Serialize for $name {
                fn serialize<__S: __p::serde::Serializer>(&self, serializer: __S) -> __Result<__S::Ok, __S::Error> {
                    use __p::serde::ser::SerializeStruct as _;
                    #[allow(unused_mut)]
                    let mut fields = serializer.serialize_struct($label, <[&str]>::len(&[$($key),*]))?;
                    $(if $secret {
                        fields.serialize_field($key, &__p::Concealed(&self.$field))?;
                    } else {
                        fields.serialize_field($key, &self.$field)?;
                    })*
                    fields.end()
                }
            }
        };
    };
    (enum $name:ident $label:literal $docs:tt { $($case:ident $case_label:literal ($value:expr) $case_docs:tt)* }) => {
        const _: () = {
            use ::core::result::Result as __Result;
            use $crate::provider::__private as __p;

            const __CASES: &[__p::Case] = &[$(__p::Case { name: $case_label, value: $value, docs: &$case_docs }),*];

            impl $crate::provider::Schema for $name {
                fn shape() -> __p::Shape {
                    let named = __p::Named { id: ::core::any::TypeId::of::<Self>(), name: $label, docs: &$docs };
                    __p::Shape::Enum(named, __CASES)
                }

                fn read(reader: __p::Reader<'_>) -> __Result<Self, __p::TypeError> {
                    match reader.case(__CASES)? {
                        $(value if value == $value => __Result::Ok(Self::$case),)*
                        _ => ::core::unreachable!("the reader gives the value of a case"),
                    }
                }
            }

            impl __p::serde::Serialize for $name {
                fn serialize<__S: __p::serde::Serializer>(&self, serializer: __S) -> __Result<__S::Ok, __S::Error> {
                    serializer.serialize_str(match self {
                        $(Self::$case => $value,)*
                    })
                }
            }
        };
    };
}
