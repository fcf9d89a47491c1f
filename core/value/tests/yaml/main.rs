//! What comparing charts with Helm cannot show: events, offsets, limits, and many generated documents.

mod generate;
mod libyaml;
mod properties;
mod reading;
