use charthouse::Rendered;

/// What a method gives.
pub enum Reply {
    /// A JSON text.
    Json(String),
    /// A render, which stays on this side: its manifest crosses as bytes, and [`call_rendered`] parses on demand.
    ///
    /// [`call_rendered`]: crate::call_rendered
    Rendered(Rendered),
    /// A render or an error for each request of a batch.
    #[cfg(not(target_family = "wasm"))]
    Batch(Vec<charthouse::Result<Rendered>>),
}
