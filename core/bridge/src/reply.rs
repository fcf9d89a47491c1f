use charthouse::Rendered;

/// What a method gives.
pub enum Reply {
    /// A JSON text.
    Json(String),
    /// Plain data for the Python package alone, which reads a pickle several times as fast as JSON.
    #[cfg(not(target_family = "wasm"))]
    Pickle(Vec<u8>),
    /// A render, which stays on this side: its manifest crosses as bytes, and [`call_rendered`] parses on demand.
    ///
    /// [`call_rendered`]: crate::call_rendered
    Rendered(Rendered),
    /// A render or an error for each request of a batch.
    #[cfg(not(target_family = "wasm"))]
    Batch(Vec<charthouse::Result<Rendered>>),
}

#[cfg(not(target_family = "wasm"))]
impl Reply {
    pub(crate) fn pickle(data: &impl serde::Serialize) -> Self {
        Self::Pickle(serde_pickle::to_vec(data, serde_pickle::SerOptions::new()).expect("memory takes any data"))
    }
}
