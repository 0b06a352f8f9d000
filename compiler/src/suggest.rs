//! Finds the name that was most likely meant.

use unicode_normalization::UnicodeNormalization;

/// Longer names than this are not compared, which takes time in the square of their length.
const LONGEST: usize = 100;

/// The candidate nearest to `name`, if one is near enough. Case, width and underscores are ignored.
pub fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    if name.len() > LONGEST {
        return None;
    }
    let wanted = folded(name);
    let length = wanted.chars().count();
    let allowed = (length / 3).max(1).min(length.saturating_sub(1));
    let near = candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len() <= LONGEST)
        .filter_map(|candidate| {
            let other = folded(candidate);
            let is_close_in_length = other.chars().count().abs_diff(length) <= allowed;
            let distance = is_close_in_length.then(|| strsim::osa_distance(&wanted, &other))?;
            (distance <= allowed).then_some((distance, candidate))
        });
    near.min().map(|(_, candidate)| candidate)
}

fn folded(name: &str) -> String {
    let is_kept = |character: &char| !matches!(character, '_' | ' ');
    match name.is_ascii() {
        true => {
            name.chars().filter(is_kept).map(|character| character.to_ascii_lowercase()).collect()
        }
        false => name.nfkc().filter(is_kept).flat_map(char::to_lowercase).collect(),
    }
}
