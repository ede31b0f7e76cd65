//! Quoting for the commands that messages tell the user to run.

/// A word as a POSIX shell reads it back.
pub fn shell_word(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into)
}
