//! Macros for the impls that all generated types of one kind share. With these, a generated crate needs no dependency
//! on serde.

/// Lets a type be passed for any input that accepts it, which includes an input of the type itself.
#[doc(hidden)]
#[macro_export]
macro_rules! __input_type {
    ($type:ident) => {
        impl $crate::typed::Accepts<$type> for $type {}
        impl $crate::typed::Plain for $type {}

        impl<__T: $crate::typed::Accepts<$type>> $crate::typed::IntoInput<__T> for $type {
            fn to_input(&self) -> $crate::typed::Input<__T> {
                $crate::typed::Input::untyped(self)
            }
        }
    };
}

/// Implements `Serialize` and `Deserialize`, each from one expression.
#[doc(hidden)]
#[macro_export]
macro_rules! __serde {
    ($type:ident, |$this:ident, $serializer:ident| $write:expr, |$read:ident: $raw:ty| $make:expr) => {
        impl $crate::typed::support::serde::Serialize for $type {
            fn serialize<__S>(&self, $serializer: __S) -> ::core::result::Result<__S::Ok, __S::Error>
            where
                __S: $crate::typed::support::serde::Serializer,
            {
                #[allow(unused_imports)]
                use $crate::typed::support::serde::Serialize as _;
                let $this = self;
                $write
            }
        }

        impl<'de> $crate::typed::support::serde::Deserialize<'de> for $type {
            fn deserialize<__D>(deserializer: __D) -> ::core::result::Result<Self, __D::Error>
            where
                __D: $crate::typed::support::serde::Deserializer<'de>,
            {
                <$raw as $crate::typed::support::serde::Deserialize>::deserialize(deserializer).map(|$read| $make)
            }
        }
    };
}

/// The impls for a struct that wraps a `Resource`.
#[doc(hidden)]
#[macro_export]
macro_rules! __resource_type {
    ($type:ident) => {
        $crate::__input_type!($type);
        $crate::__serde!($type, |it, to| it.0.serialize(to), |resource: $crate::Resource| Self(resource));

        impl $type {
            /// The type's token, as transforms, mocks and unit tests name it.
            pub const TYPE: &'static str = Self::KIND.token;
        }

        impl $crate::typed::Accepts<$type> for $crate::Resource {}

        impl ::core::convert::AsRef<$crate::Resource> for $type {
            #[inline]
            fn as_ref(&self) -> &$crate::Resource {
                &self.0
            }
        }
    };
}

/// The impls for `$type`, a struct that wraps an `Object`. `$fields` wraps a `Part`, and has the same fields as
/// outputs.
#[doc(hidden)]
#[macro_export]
macro_rules! __object_type {
    ($type:ident, $fields:ident) => {
        $crate::__input_type!($type);
        $crate::__serde!($type, |it, to| it.0.serialize(to), |it: $crate::typed::support::Object| Self(it));

        impl $crate::typed::Shape for $type {
            type Fields = $fields;

            #[inline]
            fn fields(part: &$crate::typed::support::Part) -> $fields {
                $fields(::core::clone::Clone::clone(part))
            }
        }
    };
}

/// The impls for an object's builder, which can be used as an input once its type parameters show that every required
/// field is set.
#[doc(hidden)]
#[macro_export]
macro_rules! __object_builder {
    ($builder:ident $(<$($state:ident: $is_set:ident),*>)? => $type:ident) => {
        impl<$($($state),*)?> $crate::typed::Plain for $builder<$($($state),*)?> {}

        impl<__T: $crate::typed::Accepts<$type> $($(, $state: $is_set)*)?> $crate::typed::IntoInput<__T>
            for $builder<$($($state),*)?>
        {
            fn to_input(&self) -> $crate::typed::Input<__T> {
                $crate::typed::Input::untyped(&self.0)
            }
        }

        impl<$($($state: $is_set),*)?> $crate::typed::support::serde::Serialize for $builder<$($($state),*)?> {
            fn serialize<__S>(&self, serializer: __S) -> ::core::result::Result<__S::Ok, __S::Error>
            where
                __S: $crate::typed::support::serde::Serializer,
            {
                $crate::typed::support::serde::Serialize::serialize(&self.0, serializer)
            }
        }
    };
}

/// Defines an enum of a schema, with an extra variant for the values that a newer provider adds.
#[doc(hidden)]
#[macro_export]
macro_rules! __enumeration {
    ($(#[$meta:meta])* pub enum $type:ident: $raw:ty { $($(#[$case_meta:meta])* $case:ident = $value:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$case_meta])* $case,)*
            /// A value that the schema does not list.
            Unlisted($raw),
        }

        impl $type {
            /// The value as the provider knows it.
            #[inline]
            pub fn value(&self) -> $raw {
                match self {
                    $(Self::$case => ::core::convert::Into::into($value),)*
                    Self::Unlisted(value) => ::core::clone::Clone::clone(value),
                }
            }

            /// Whether the schema lists this value.
            #[inline]
            pub fn is_listed(&self) -> bool {
                !::core::matches!(self, Self::Unlisted(_))
            }

            /// Returns the variant for one of the provider's values.
            #[inline]
            pub fn from_value(value: $raw) -> Self {
                let listed: [Self; _] = [$(Self::$case),*];
                listed.into_iter().find(|case| case.value() == value).unwrap_or(Self::Unlisted(value))
            }
        }

        impl ::core::fmt::Display for $type {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(&self.value(), f)
            }
        }

        impl $crate::typed::Accepts<$type> for $raw {}

        $crate::__input_type!($type);
        $crate::__serde!($type, |it, to| it.value().serialize(to), |value: $raw| Self::from_value(value));
    };
}

/// Defines a union of a schema. A value is read as the first member whose `Candidate` tests it passes and whose type it
/// fits.
#[doc(hidden)]
#[macro_export]
macro_rules! __union {
    ($(#[$meta:meta])* pub enum $type:ident {
        $($(#[$case_meta:meta])* $case:ident($member:ty) $(where $($test:ident($($argument:expr),*))&&+)?,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$case_meta])* $case($member),)*
            /// A value that fits none of the types that the schema lists.
            Unlisted($crate::Value),
        }

        $crate::__input_type!($type);
        $crate::__serde!(
            $type,
            |it, to| match it {
                $(Self::$case(member) => member.serialize(to),)*
                Self::Unlisted(value) => value.serialize(to),
            },
            |value: $crate::Value| {
                let candidate = $crate::typed::support::Candidate(value);
                $(if $($(candidate.$test($($argument),*) &&)+)?
                    let ::core::option::Option::Some(member) = candidate.read()
                {
                    return Self::$case(member);
                })*
                Self::Unlisted(candidate.0)
            }
        );
    };
}
