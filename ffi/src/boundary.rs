//! What every call does on its way in and out.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use charthouse::{Error, ErrorCode, Result};

use crate::result::{CharthouseResult, Content};

/// Enough to walk values of the greatest depth. A thread that has less left borrows a stack for the call.
/// cbindgen:ignore
pub const STACK_SIZE: usize = 6 << 20;

/// Runs a call, and puts what it gives, its error or its panic in a new result.
pub fn respond<T: Into<Content>>(call: impl FnOnce() -> Result<T>) -> *mut CharthouseResult {
    let content = protect(|| call().map(Into::into)).flatten().unwrap_or_else(Content::from);
    give(CharthouseResult::new(content))
}

/// Runs a call with enough stack, and turns its panic into an error.
pub fn protect<T>(call: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(|| stacker::maybe_grow(STACK_SIZE, STACK_SIZE, call))).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Error::new(ErrorCode::Internal, format!("a fault in Charthouse: {}", cause.unwrap_or("unknown")))
    })
}

/// Makes a handle that the caller owns.
pub fn give<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

/// Frees a handle from [`give`]. Dropping nested values recurses as walking them does.
pub unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        // A free function has no way to report a fault.
        let _ = protect(|| drop(unsafe { Box::from_raw(handle) }));
    }
}

pub fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidRequest, message)
}

pub unsafe fn handle<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    unsafe { pointer.as_ref() }.ok_or_else(|| invalid(format!("{name} is NULL")))
}

pub unsafe fn items<'a, T>(name: &str, pointer: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        Ok(&[])
    } else if pointer.is_null() {
        Err(invalid(format!("{name} is NULL, but its length is not 0")))
    } else if count > isize::MAX.cast_unsigned() / size_of::<T>() {
        Err(invalid(format!("the length of {name} is negative or too large")))
    } else {
        Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
    }
}

pub unsafe fn bytes<'a>(name: &str, pointer: *const c_char, length: usize) -> Result<&'a [u8]> {
    unsafe { items(name, pointer.cast(), length) }
}

pub fn text<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|_| invalid(format!("{name} is not UTF-8")))
}

pub unsafe fn method_name<'a>(pointer: *const c_char) -> Result<&'a str> {
    unsafe { handle("method", pointer) }?;
    text("method", unsafe { CStr::from_ptr(pointer) }.to_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::result::{charthouse_result_error_code, charthouse_result_free};

    #[test]
    fn a_panic_becomes_an_error() {
        let result = respond::<Content>(|| panic!("on purpose"));
        unsafe {
            assert_eq!(CStr::from_ptr(charthouse_result_error_code(result)), c"internal");
            charthouse_result_free(result);
        }
    }
}
