//! Room for the front end's recursion, which follows the nesting of the source.

/// Runs `work` on a stack that holds the deepest nesting allowed, whatever thread this is.
pub fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(32 << 20, 64 << 20, work)
}
