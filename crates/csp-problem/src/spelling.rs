//! Names as people type them.

/// No more characters of a user's text than this go into a message.
const LONGEST_EXCERPT: usize = 60;

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !matches!(c, '-' | '_')).flat_map(char::to_lowercase)
}

/// Whether two built-in names are the same but for case, `-` and `_`.
pub fn same_name(a: &str, b: &str) -> bool {
    letters(a).eq(letters(b))
}

/// The name that `typed` was most likely meant to be, if any is close.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = letters(typed).take(LONGEST_EXCERPT).collect();
    let close = names.into_iter().filter_map(|name| {
        let plain: String = letters(name).take(LONGEST_EXCERPT).collect();
        let distance = strsim::osa_distance(&typed, &plain);
        let is_part = typed.len().min(plain.len()) >= 3 && (plain.contains(&typed) || typed.contains(&plain));
        (distance <= plain.len().max(typed.len()).div_ceil(3) || is_part).then_some((distance, name))
    });
    close.min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
}

/// The start of a user's text, short enough for a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(LONGEST_EXCERPT) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// `count` and a noun, in the plural unless there is one: `1 row`, `2 rows`.
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
