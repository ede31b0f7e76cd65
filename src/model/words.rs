//! Small pieces of wording that messages share.

use std::fmt::Display;

use super::{Result, invalid};

/// `307200` as `307,200`.
pub fn thousands(number: impl TryInto<u64>) -> String {
    let mut digits = number.try_into().unwrap_or(u64::MAX).to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// `1 texel`, `2 texels`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    let ending = match (count, noun.ends_with('s') || noun.ends_with("ch")) {
        (1, _) => "",
        (_, true) => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", thousands(count))
}

pub fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(separator)
}

/// How a count of differences ends, where some are allowed.
pub fn allowance(max_pixels: u64) -> String {
    match max_pixels {
        0 => String::new(),
        allowed => format!(", and only {} may", thousands(allowed)),
    }
}

/// `(1, 2, 3)`.
pub fn tuple<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    format!("({})", joined(items, ", "))
}

/// `640x480`, with the depth only where there is one.
pub fn dimensions(size: [u32; 3]) -> String {
    joined(&size[..if size[2] > 1 { 3 } else { 2 }], "x")
}

/// The known name that `name` is most likely a misspelling of, if any is near enough.
pub fn near_match<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    /// The distance takes quadratic time, and a name can be as long as its file.
    const COMPARED_CHARACTERS: usize = 200;
    let name: String = name
        .to_lowercase()
        .chars()
        .take(COMPARED_CHARACTERS)
        .collect();
    let by_distance = known.into_iter().map(|known| {
        let known = known.as_ref().to_owned();
        (
            strsim::damerau_levenshtein(&name, &known.to_lowercase()),
            known,
        )
    });
    let (distance, nearest) = by_distance.min()?;
    (distance <= name.len().div_ceil(3)).then_some(nearest)
}

/// How a message about an unknown `name` ends: the nearest known one, or else the choices.
pub fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    const LISTED: usize = 24;
    let known: Vec<S> = known.into_iter().collect();
    if let Some(nearest) = near_match(name, &known) {
        return format!("; did you mean `{nearest}`?");
    }
    if known.is_empty() {
        return "; there are none".to_owned();
    }
    let listed = joined(known.iter().take(LISTED).map(S::as_ref), "`, `");
    let more = if known.len() > LISTED { ", …" } else { "" };
    format!("; the choices are `{listed}`{more}")
}

/// The value that `name` stands for among `choices`.
pub fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let chosen = choices.iter().find(|(known, _)| *known == name);
    let known = choices.iter().map(|(known, _)| known);
    chosen
        .map(|(_, value)| *value)
        .ok_or_else(|| invalid!("unknown {what} `{name}`{}", suggestion(name, known)))
}

/// An enum whose variants have names that users type and scripts read.
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        $name:ident as $what:literal { $($(#[$inner:meta])* $variant:ident = $text:literal,)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $(#[$inner])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            pub(crate) const NAMED: &[(&str, Self)] = &[$(($text, Self::$variant),)*];

            /// The name that files and reports use.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::model::Error;

            fn from_str(name: &str) -> $crate::model::Result<Self> {
                $crate::model::words::choose($what, name, Self::NAMED)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
pub(crate) use named_enum;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_in_threes() {
        let grouped = [0, 999, 1000, 307_200, 16_777_216].map(thousands);
        assert_eq!(grouped, ["0", "999", "1,000", "307,200", "16,777,216"]);
    }

    #[test]
    fn a_near_name_is_suggested_and_a_far_one_gets_the_list() {
        assert_eq!(
            suggestion("szie", ["size", "format"]),
            "; did you mean `size`?"
        );
        assert_eq!(
            suggestion("colour", ["size", "format"]),
            "; the choices are `size`, `format`"
        );
    }
}
