//! Maps glslang's errors in generated code back to the pack's source.

use gdiris_pack::{Diagnostic, Location};

/// Converts the first error in `log` to a diagnostic. An error line has the form `ERROR: 0:12: message`.
///
/// `locate` maps a line number of the generated code to its source location.
pub fn parse_compile_log(
    program_name: &str,
    log: &str,
    locate: impl Fn(u32) -> Option<Location>,
) -> Diagnostic {
    let first_error = log.lines().find_map(|line| {
        let (line_number, message) = line.strip_prefix("ERROR: 0:")?.split_once(':')?;
        Some((line_number.parse().ok()?, message.trim()))
    });
    match first_error {
        Some((line_number, message)) => {
            Diagnostic::error(format!("{message} (in {program_name})")).at(locate(line_number))
        }
        None => Diagnostic::error(format!("{program_name}: {}", log.trim())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locates_first_error() {
        let log = "Failed parse:\nERROR: 0:12: 'x' : undeclared identifier\nERROR: 0:13: syntax error\n";
        let locate = |line| {
            Some(Location {
                file: "shaders/final.fsh".into(),
                line: line - 10,
                included_from: Default::default(),
            })
        };
        let error = parse_compile_log("final", log, locate);
        assert_eq!(error.message, "'x' : undeclared identifier (in final)");
        assert_eq!(error.location, locate(12));
    }

    #[test]
    fn reports_whole_log_without_line_number() {
        assert_eq!(parse_compile_log("final", "link failed\n", |_| None).message, "final: link failed");
    }
}
