//! Writes a file back with the line ends that it had, even if they were mixed.

use std::time::{Duration, Instant};

use bt_grammar::Encoding;
use similar::Algorithm;

/// How long the two texts may be compared, before the rest counts as changed.
const PATIENCE: Duration = Duration::from_secs(1);

/// The bytes of `new`, saved as `old` was in `bytes`. A line keeps its end, or takes that of the line
/// that it replaces, or else that of the line above. Both texts have `\n` line ends.
pub fn encode_like(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let (encoding, ends) = (Encoding::of(bytes), bt_grammar::line_ends(bytes));
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let deadline = Some(Instant::now() + PATIENCE);
    let (mut text, mut end) = (String::new(), encoding.line_end());
    for step in similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline) {
        let mut sources = step.old_range();
        for line in &new[step.new_range()] {
            end = sources.next().and_then(|source| ends.get(source).copied()).unwrap_or(end);
            match line.strip_suffix('\n') {
                // A `\r` and then a `\n` would be read as one line end.
                Some("") if end == "\n" && text.ends_with('\r') => text.push_str("\r\n"),
                Some(line) => text.extend([line, end]),
                None => text.push_str(line),
            }
        }
    }
    encoding.encode_verbatim(&text)
}
