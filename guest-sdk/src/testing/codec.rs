//! How a value is written on the pipe between a test and its host.

/// A type that can be sent through the pipe. Bytes that are all zero decode as its empty value or its first variant.
pub trait Wire<'a>: Sized {
    fn put(&self, bytes: &mut Vec<u8>);
    fn take(bytes: &mut &'a [u8]) -> Option<Self>;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Wire<'_> for $type {
            fn put(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                bytes.split_off(..size_of::<Self>())?.try_into().ok().map(Self::from_le_bytes)
            }
        }
    )*};
}

numbers!(u8, u32, u64, f64);

impl<'a> Wire<'a> for &'a [u8] {
    fn put(&self, bytes: &mut Vec<u8>) {
        (self.len() as u64).put(bytes);
        bytes.extend_from_slice(self);
    }

    fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        let length = u64::take(bytes)?.try_into().ok()?;
        bytes.split_off(..length)
    }
}

impl<'a> Wire<'a> for &'a str {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.as_bytes().put(bytes);
    }

    fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        str::from_utf8(Wire::take(bytes)?).ok()
    }
}

impl Wire<'_> for String {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.as_str().put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        <&str as Wire>::take(bytes).map(str::to_owned)
    }
}

impl Wire<'_> for bool {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.push(u8::from(*self));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        u8::take(bytes).map(|byte| byte != 0)
    }
}

impl<'a, T: Wire<'a>> Wire<'a> for Vec<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        (self.len() as u64).put(bytes);
        for item in self {
            item.put(bytes);
        }
    }

    fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        (0..u64::take(bytes)?).map(|_| T::take(bytes)).collect()
    }
}

impl<'a, A: Wire<'a>, B: Wire<'a>> Wire<'a> for (A, B) {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.0.put(bytes);
        self.1.put(bytes);
    }

    fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        Some((A::take(bytes)?, B::take(bytes)?))
    }
}

impl<'a, A: Wire<'a>, B: Wire<'a>, C: Wire<'a>> Wire<'a> for (A, B, C) {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.0.put(bytes);
        self.1.put(bytes);
        self.2.put(bytes);
    }

    fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        Some((A::take(bytes)?, B::take(bytes)?, C::take(bytes)?))
    }
}

macro_rules! records {
    ($($type:ident { $($field:ident)* })*) => {$(
        impl Wire<'_> for wit::$type {
            fn put(&self, bytes: &mut Vec<u8>) {
                $(self.$field.put(bytes);)*
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Wire::take(bytes)?),* })
            }
        }
    )*};
}

macro_rules! variants {
    ($($([$($parameter:ident),*])? $type:path { $($case:ident $(($content:ident))?)* })*) => {$(
        const _: () = {
            enum Tag {
                $($case),*
            }

            impl<'a $($(, $parameter: Wire<'a>)*)?> Wire<'a> for $type {
                fn put(&self, bytes: &mut Vec<u8>) {
                    match self {
                        $(Self::$case $(($content))? => {
                            bytes.push(Tag::$case as u8);
                            $($content.put(bytes);)?
                        })*
                    }
                }

                fn take(bytes: &mut &'a [u8]) -> Option<Self> {
                    let tag = u8::take(bytes)?;
                    $(if tag == Tag::$case as u8 {
                        $(let $content = Wire::take(bytes)?;)?
                        return Some(Self::$case $(($content))?);
                    })*
                    None
                }
            }
        };
    )*};
}

pub(super) use {records, variants};
