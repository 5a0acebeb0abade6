//! The C library's functions for environment variables, which `std::env` calls. The linker uses these in place of
//! wasi-libc's versions. Those would answer from WASI's list, in which a variable that is not granted looks unset.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::null_mut;

use super::bindings::wardian::pulumi::environment;

thread_local! {
    /// The variables that have been read, set or removed, by name. Each is kept as `NAME=VALUE`, as C lists them.
    static KNOWN: RefCell<BTreeMap<Vec<u8>, Option<CString>>> = const { RefCell::new(BTreeMap::new()) };
    /// The list that `__wasilibc_get_environ` last returned.
    static LISTED: RefCell<Vec<*mut c_char>> = const { RefCell::new(Vec::new()) };
}

fn entry(name: &[u8], value: &[u8]) -> Option<CString> {
    CString::new([name, b"=", value].concat()).ok()
}

/// A pointer to the variable's value, or null if it is not set. The pointer is valid until the variable is changed.
fn value_of(name: &[u8]) -> *mut c_char {
    KNOWN.with_borrow_mut(|known| {
        let look_up = || entry(name, environment::look_up(&String::from_utf8_lossy(name))?.as_bytes());
        match known.entry(name.to_owned()).or_insert_with(look_up) {
            Some(entry) => entry.as_ptr().wrapping_add(name.len() + 1).cast_mut(),
            None => null_mut(),
        }
    })
}

/// Sets a variable, or removes it if `value` is `None`. Returns C's status code.
fn change(name: &[u8], value: Option<&[u8]>) -> c_int {
    if name.is_empty() || name.contains(&b'=') {
        return -1;
    }
    KNOWN.with_borrow_mut(|known| known.insert(name.to_owned(), value.and_then(|value| entry(name, value))));
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn getenv(name: *const c_char) -> *mut c_char {
    // SAFETY: C's callers pass a string that ends with a zero.
    value_of(unsafe { CStr::from_ptr(name) }.to_bytes())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn setenv(name: *const c_char, value: *const c_char, overwrite: c_int) -> c_int {
    // SAFETY: C's callers pass strings that end with a zero.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    // SAFETY: As above.
    let value = unsafe { CStr::from_ptr(value) }.to_bytes();
    if overwrite == 0 && !value_of(name).is_null() { 0 } else { change(name, Some(value)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn unsetenv(name: *const c_char) -> c_int {
    // SAFETY: C's callers pass a string that ends with a zero.
    change(unsafe { CStr::from_ptr(name) }.to_bytes(), None)
}

/// All the variables, as a null-terminated list. The list is valid until the next call, or until a variable is changed.
#[unsafe(no_mangle)]
extern "C" fn __wasilibc_get_environ() -> *mut *mut c_char {
    let list = KNOWN.with_borrow_mut(|known| {
        for (name, value) in environment::read_all() {
            known.entry(name.clone().into()).or_insert_with(|| entry(name.as_bytes(), value.as_bytes()));
        }
        known.values().flatten().map(|entry| entry.as_ptr().cast_mut()).chain([null_mut()]).collect()
    });
    LISTED.set(list);
    LISTED.with_borrow_mut(|listed| listed.as_mut_ptr())
}
