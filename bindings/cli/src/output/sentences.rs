//! The words of Helm's by which programs tell one failure from another. They follow our own diagnostics.

use charthouse::{Error, ErrorCode, Severity};

/// None if no program is known to look for this failure, or if its message has Helm's words already.
pub fn of(error: &Error) -> Option<String> {
    let first = error.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error)?;
    let file = first.file.as_deref().unwrap_or_default();
    let message = &first.message;
    let line = first.line.unwrap_or_default();
    let column = first.column.unwrap_or_default();
    Some(match error.code {
        ErrorCode::MissingDependency => {
            format!("an error occurred while checking for chart dependencies: {}", error.message)
        }
        ErrorCode::ChartRefused => format!("execution error at ({file}:{line}:{column}): {message}"),
        ErrorCode::TemplateSyntax => format!("parse error at ({file}:{line}): {message}"),
        ErrorCode::InvalidManifest => format!("YAML parse error on {file}: {message}"),
        ErrorCode::SchemaViolation => "values don't meet the specifications of the schema(s)".to_owned(),
        _ => return None,
    })
}

/// Whether helm-diff would say that it "Failed to render chart".
pub fn is_failed_render(error: &Error) -> bool {
    use ErrorCode::*;
    matches!(
        error.code,
        ChartRefused
            | IncompatibleKubeVersion
            | InvalidManifest
            | InvalidValues
            | MissingDependency
            | SchemaViolation
            | TemplateExecution
            | TemplateSyntax
    )
}
