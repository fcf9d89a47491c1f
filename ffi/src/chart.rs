//! Loading charts and calling their methods.

use std::ffi::c_char;
use std::path::Path;

use charthouse::{Chart, Result, SystemHost};
use charthouse_bridge::read_request;

use crate::boundary::{bytes, free, handle, items, method_name, respond, text};
use crate::result::CharthouseResult;

/// A loaded chart, with its subcharts. It never changes.
#[derive(Clone)]
pub struct CharthouseChart {
    pub(crate) chart: Chart,
    pub(crate) host: SystemHost,
}

/// One file of a chart in memory.
#[repr(C)]
pub struct CharthouseFile {
    /// Its path within the chart, in UTF-8, such as "templates/service.yaml".
    pub path: *const c_char,
    pub path_length: usize,
    pub data: *const c_char,
    pub data_length: usize,
}

/// Loads a chart from a folder or a .tgz. `charthouse_result_chart` takes it from the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_chart_load(
    path: *const c_char,
    path_length: usize,
    options: *const c_char,
    options_length: usize,
) -> *mut CharthouseResult {
    respond(|| unsafe {
        let options = read_request(bytes("options", options, options_length)?)?;
        Chart::load_with(system_path(bytes("path", path, path_length)?)?, &options)
    })
}

/// Loads a chart from the bytes of a .tgz.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_chart_from_archive(
    archive: *const c_char,
    archive_length: usize,
    options: *const c_char,
    options_length: usize,
) -> *mut CharthouseResult {
    respond(|| unsafe {
        let options = bytes("options", options, options_length)?;
        charthouse_bridge::from_archive(options, bytes("archive", archive, archive_length)?)
    })
}

/// Loads a chart from files in memory, as if they were in a folder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_chart_from_files(
    files: *const CharthouseFile,
    file_count: usize,
    options: *const c_char,
    options_length: usize,
) -> *mut CharthouseResult {
    respond(|| unsafe {
        let options = read_request(bytes("options", options, options_length)?)?;
        let files = items("files", files, file_count)?.iter().map(|file| {
            let path = text("a file's path", bytes("a file's path", file.path, file.path_length)?)?;
            Ok((path, bytes(path, file.data, file.data_length)?))
        });
        Chart::from_files_with(files.collect::<Result<Vec<_>>>()?, &options)
    })
}

/// Calls a method of a chart, such as "render" or "metadata".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_chart_call(
    chart: *const CharthouseChart,
    method: *const c_char,
    request: *const c_char,
    request_length: usize,
) -> *mut CharthouseResult {
    respond(|| unsafe {
        let chart = handle("chart", chart)?;
        let request = bytes("request", request, request_length)?;
        charthouse_bridge::call_chart(&chart.chart, method_name(method)?, request, &chart.host)
    })
}

/// Frees a chart.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_chart_free(chart: *mut CharthouseChart) {
    unsafe { free(chart) }
}

fn system_path(bytes: &[u8]) -> Result<&Path> {
    #[cfg(unix)]
    return Ok(Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes)));
    #[cfg(not(unix))]
    text("path", bytes).map(Path::new)
}
