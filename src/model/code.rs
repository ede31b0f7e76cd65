//! The kinds of finding, and what follows from each.
//!
//! Every question about a code is an exhaustive match, so a new code does not compile until each
//! has been answered for it. Users can see the order of the codes through `Ord`: add at the end.

use super::words::named_enum;

named_enum! {
    /// A kind of finding. `glassay explain` describes each, from docs/findings.md.
    Code as "finding" {
        ClampedStore = "clamped-store",
        NanStore = "nan-store",
        Unwritten = "unwritten",
        UninitRead = "uninit-read",
        ImageBounds = "image-bounds",
        BufferBounds = "buffer-bounds",
        ArrayBounds = "array-bounds",
        Race = "race",
        PossibleRace = "possible-race",
        DivergentBarrier = "divergent-barrier",
        DivisionByZero = "division-by-zero",
        UndefinedMath = "undefined-math",
        UnsignedWrap = "unsigned-wrap",
        RunawayLoop = "runaway-loop",
        LoopTruncated = "loop-truncated",
        AssertFailed = "assert-failed",
        FormatMismatch = "format-mismatch",
        LayerMismatch = "layer-mismatch",
        LayoutMismatch = "layout-mismatch",
        MissingBarrier = "missing-barrier",
        OverLimit = "over-limit",
        UnsetUniform = "unset-uniform",
        UninitValue = "uninit-value",
        InfiniteStore = "infinite-store",
        UnspecifiedLayout = "unspecified-layout",
        IncompleteTexture = "incomplete-texture",
        RestrictAlias = "restrict-alias",
        DriverWarning = "driver-warning",
        InvalidGlsl = "invalid-glsl",
        GlError = "gl-error",
        UnboundResource = "unbound-resource",
        SharedBinding = "shared-binding",
        AccessMismatch = "access-mismatch",
        NotPortable = "not-portable",
    }
}

named_enum! {
    /// An error fails the case. A warning is only printed.
    Level as "level" {
        Warning = "warning",
        Error = "error",
    }
}

impl Code {
    /// Whether it fails a case by default.
    pub(crate) fn level(self) -> Level {
        match self {
            Self::ImageBounds
            | Self::PossibleRace
            | Self::UndefinedMath
            | Self::UnsignedWrap
            | Self::UnsetUniform
            | Self::InfiniteStore
            | Self::UnspecifiedLayout
            | Self::DriverWarning
            | Self::InvalidGlsl => Level::Warning,
            Self::ClampedStore
            | Self::NanStore
            | Self::Unwritten
            | Self::UninitRead
            | Self::BufferBounds
            | Self::ArrayBounds
            | Self::Race
            | Self::DivergentBarrier
            | Self::DivisionByZero
            | Self::RunawayLoop
            | Self::LoopTruncated
            | Self::AssertFailed
            | Self::FormatMismatch
            | Self::LayerMismatch
            | Self::LayoutMismatch
            | Self::MissingBarrier
            | Self::OverLimit
            | Self::UninitValue
            | Self::IncompleteTexture
            | Self::RestrictAlias
            | Self::GlError
            | Self::UnboundResource
            | Self::SharedBinding
            | Self::AccessMismatch
            | Self::NotPortable => Level::Error,
        }
    }

    /// Whether only the sanitizer can find it. The rest follow from the case and the source alone.
    pub(crate) fn needs_sanitizer(self) -> bool {
        match self {
            Self::FormatMismatch
            | Self::LayerMismatch
            | Self::LayoutMismatch
            | Self::MissingBarrier
            | Self::OverLimit
            | Self::UnsetUniform
            | Self::UnspecifiedLayout
            | Self::IncompleteTexture
            | Self::RestrictAlias
            | Self::DriverWarning
            | Self::InvalidGlsl
            | Self::GlError
            | Self::UnboundResource
            | Self::SharedBinding
            | Self::AccessMismatch
            | Self::NotPortable => false,
            Self::ClampedStore
            | Self::NanStore
            | Self::Unwritten
            | Self::UninitRead
            | Self::ImageBounds
            | Self::BufferBounds
            | Self::ArrayBounds
            | Self::Race
            | Self::PossibleRace
            | Self::DivergentBarrier
            | Self::DivisionByZero
            | Self::UndefinedMath
            | Self::UnsignedWrap
            | Self::RunawayLoop
            | Self::LoopTruncated
            | Self::AssertFailed
            | Self::UninitValue
            | Self::InfiniteStore => true,
        }
    }

    /// Whether the expression at fault gives a value that can cause other findings.
    pub(crate) fn leaves_a_bad_value(self) -> bool {
        match self {
            Self::BufferBounds
            | Self::ArrayBounds
            | Self::ImageBounds
            | Self::DivisionByZero
            | Self::UndefinedMath
            | Self::UninitRead
            | Self::UninitValue
            | Self::UnsignedWrap => true,
            Self::ClampedStore
            | Self::NanStore
            | Self::Unwritten
            | Self::Race
            | Self::PossibleRace
            | Self::DivergentBarrier
            | Self::RunawayLoop
            | Self::LoopTruncated
            | Self::AssertFailed
            | Self::FormatMismatch
            | Self::LayerMismatch
            | Self::LayoutMismatch
            | Self::MissingBarrier
            | Self::OverLimit
            | Self::UnsetUniform
            | Self::InfiniteStore
            | Self::UnspecifiedLayout
            | Self::IncompleteTexture
            | Self::RestrictAlias
            | Self::DriverWarning
            | Self::InvalidGlsl
            | Self::GlError
            | Self::UnboundResource
            | Self::SharedBinding
            | Self::AccessMismatch
            | Self::NotPortable => false,
        }
    }

    /// Whether the specification then lets drivers give different results.
    pub(crate) fn lets_drivers_differ(self) -> bool {
        match self {
            Self::Race
            | Self::PossibleRace
            | Self::UninitRead
            | Self::UninitValue
            | Self::BufferBounds
            | Self::ArrayBounds
            | Self::DivergentBarrier
            | Self::DivisionByZero
            | Self::UndefinedMath
            | Self::MissingBarrier
            | Self::FormatMismatch
            | Self::LayerMismatch
            | Self::LayoutMismatch
            | Self::NanStore
            | Self::Unwritten
            | Self::RestrictAlias
            | Self::UnspecifiedLayout
            | Self::UnboundResource
            | Self::AccessMismatch
            | Self::NotPortable => true,
            Self::ClampedStore
            | Self::ImageBounds
            | Self::UnsignedWrap
            | Self::RunawayLoop
            | Self::LoopTruncated
            | Self::AssertFailed
            | Self::OverLimit
            | Self::UnsetUniform
            | Self::InfiniteStore
            | Self::IncompleteTexture
            | Self::DriverWarning
            | Self::InvalidGlsl
            | Self::GlError
            | Self::SharedBinding => false,
        }
    }

    /// Whether the uninstrumented shader could hang or fault the GPU.
    pub(crate) fn makes_plain_run_unsafe(self) -> bool {
        match self {
            Self::DivergentBarrier | Self::RunawayLoop | Self::BufferBounds | Self::ArrayBounds => {
                true
            }
            Self::ClampedStore
            | Self::NanStore
            | Self::Unwritten
            | Self::UninitRead
            | Self::ImageBounds
            | Self::Race
            | Self::PossibleRace
            | Self::DivisionByZero
            | Self::UndefinedMath
            | Self::UnsignedWrap
            | Self::LoopTruncated
            | Self::AssertFailed
            | Self::FormatMismatch
            | Self::LayerMismatch
            | Self::LayoutMismatch
            | Self::MissingBarrier
            | Self::OverLimit
            | Self::UnsetUniform
            | Self::UninitValue
            | Self::InfiniteStore
            | Self::UnspecifiedLayout
            | Self::IncompleteTexture
            | Self::RestrictAlias
            | Self::DriverWarning
            | Self::InvalidGlsl
            | Self::GlError
            | Self::UnboundResource
            | Self::SharedBinding
            | Self::AccessMismatch
            | Self::NotPortable => false,
        }
    }
}
