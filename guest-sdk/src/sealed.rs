//! Restricts a trait to this crate's own impls, so that the trait can change without breaking a program.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::Output;

/// No other crate can name this trait, so no other crate can implement a trait that requires it.
pub trait Sealed {}

impl Sealed for str {}
impl Sealed for String {}
impl Sealed for Duration {}
impl<T> Sealed for Output<T> {}
impl<T> Sealed for Option<T> {}
impl<T, E> Sealed for Result<T, E> {}
impl<T> Sealed for [T] {}
impl<T, const N: usize> Sealed for [T; N] {}
impl<T> Sealed for Vec<T> {}
impl<K, V> Sealed for BTreeMap<K, V> {}
impl<T: Sealed + ?Sized> Sealed for &T {}
