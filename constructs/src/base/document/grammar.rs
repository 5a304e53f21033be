//! Says in plain words why some text is not YAML.

use serde_saphyr::granit_parser::{ErrorKind, Marker, ScanError};

use super::parse::too_deep;
use super::{Position, Problem, syntax};

const FENCE: &str = "```";
const RETYPE: &str = "replace it with an ordinary space";

impl From<Marker> for Position {
    fn from(marker: Marker) -> Self {
        Self { line: marker.line().max(1), column: marker.col() + 1 }
    }
}

/// Refuses a file that a merge left unfinished, which may well be valid YAML.
pub(super) fn refuse_conflict_markers(text: &str) -> Result<(), Problem> {
    let is_marker = |line: &str| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>");
    match text.lines().position(is_marker) {
        Some(index) => Err(syntax(
            Position { line: index + 1, column: 1 },
            "the file holds merge-conflict markers",
            "finish the merge: keep one side of each conflict, and delete the marker lines",
        )),
        None => Ok(()),
    }
}

/// The cause and the fix of a parser's error in `text`.
pub(super) fn explain(error: &ScanError, text: &str) -> Problem {
    use ErrorKind::*;

    let position = Position::from(*error.marker());
    if !text.trim_start().starts_with('{')
        && let Some(problem) = stray_text(text, position.line)
    {
        return problem;
    }
    let (cause, fix) = match error.kind() {
        RecursionLimitExceeded => return too_deep(position),
        UnknownAnchor => (
            "this alias names no anchor above it".to_owned(),
            "define the anchor first with `&name`, or quote text that starts with `*`",
        ),
        UnclosedQuotedScalar | InvalidQuotedScalarIndent | DocumentIndicatorInQuotedScalar => {
            ("a quote is never closed".to_owned(), "add the closing quote")
        }
        InvalidTrailingSingleQuotedScalar | InvalidTrailingDoubleQuotedScalar => (
            "text follows a closing quote".to_owned(),
            "put the whole value in one pair of quotes, and check that those above are closed",
        ),
        UnknownQuotedScalarEscape => (
            "a backslash in double quotes starts an unknown escape".to_owned(),
            "double the backslash, or use single quotes",
        ),
        UnclosedFlowCollection { open } => {
            (format!("a `{open}` is never closed"), "add the closing bracket")
        }
        ExpectedFlowMappingSeparator | ExpectedFlowSequenceSeparator | InvalidColonPlacement => (
            "a comma or a closing bracket is missing, here or above".to_owned(),
            "add it, and quote text that holds `,`, `{`, `}`, `[` or `]`",
        ),
        MappingValueNotAllowed => (
            "a `:` stands where no key can end".to_owned(),
            "line the key up with its siblings, check the line above for a missing `:`, \
             or quote text that holds `: `",
        ),
        SimpleKeyExpected => (
            "a key has no `:` after it".to_owned(),
            "write `key: value`, with a space after the `:`",
        ),
        ExpectedBlockMappingKey | ExpectedBlockSequenceEntry | InvalidIndentation => (
            "this does not line up with the keys or items above it".to_owned(),
            "indent it as far as its siblings, and quote text that starts with `{` or `[`",
        ),
        UnexpectedCharacter { character } => (
            format!("an unquoted value cannot hold `{}` here", character.escape_debug()),
            "quote the value",
        ),
        _ => (
            format!("this is not valid YAML: {}", error.info()),
            "check this line and the one above",
        ),
    };
    syntax(position, cause, fix)
}

/// Finds what came with pasted text, or only looks like a space, near `line`.
fn stray_text(text: &str, line: usize) -> Option<Problem> {
    // A fence reads as a value, so the parser fails only at the next key, past any comments.
    let is_suspect = |(content, number): &(&str, usize)| {
        line.abs_diff(*number) <= 1 || (*number < line && content.starts_with(FENCE))
    };
    text.lines().zip(1..).filter(is_suspect).find_map(|(content, line)| {
        let rest = content.trim_start_matches(' ');
        let indent = content.len() - rest.len();
        let (at, cause, fix) = match rest.chars().next()? {
            _ if rest.trim().is_empty() || rest.trim_start().starts_with('#') => return None,
            '\t' => (indent, "this line is indented with a tab", "indent with spaces"),
            '`' if content.starts_with(FENCE) => (0, "this is a Markdown fence", "remove the line"),
            '\u{A0}' => (indent, "this line is indented with a no-break space", RETYPE),
            _ => (content.find(":\u{A0}")? + 1, "a no-break space follows the `:`", RETYPE),
        };
        Some(syntax(Position { line, column: content[..at].chars().count() + 1 }, cause, fix))
    })
}
